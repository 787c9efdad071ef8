package frame

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/knack/knack/core/internal/domain"
	"github.com/knack/knack/plugins"
	"github.com/knack/knack/sdk/adapter"
)

const maxLine = 64 << 20

var (
	errLongLine = errors.New("longer than 64 MiB")
	errTorn     = errors.New("cut short; it will be read if it is ever completed")
)

func (f *Format) readLines(path string, r *Reading) error {
	in, err := openFile(path)
	if err != nil {
		return err
	}
	defer in.close()
	resumable := in.plain && f.Framing == adapter.JSONLines
	resumed := resumable && grewFrom(in.raw, r.Position)
	if resumed {
		in.Reset(io.NewSectionReader(in.raw, r.Position.Offset, math.MaxInt64-r.Position.Offset))
	} else {
		r.Position = domain.Position{}
	}
	if err := r.Parse(f.lineRecords(in.Reader, r), resumed); err != nil {
		return err
	}
	if resumable {
		r.Position.Digest = digest(in.raw, r.Position.Offset)
	}
	return nil
}

// grewFrom reports whether a file that has changed is, by the look of it, what was read and then more.
func grewFrom(f *os.File, read domain.Position) bool {
	info, err := f.Stat()
	return err == nil && read.Offset > 0 && info.Size() > read.Offset && read.Digest == digest(f, read.Offset)
}

func (f *Format) lineRecords(in *bufio.Reader, r *Reading) Records {
	return func(yield func(plugins.Record, error) bool) {
		var long, data []byte
		for last := false; !last; {
			line, size, err := readLine(in, &long)
			last = err != nil
			number := r.Position.Line + 1
			if last && !errors.Is(err, io.EOF) {
				r.Damaged(fmt.Sprintf("line %d and all after it", number), err)
				return
			}
			if size == 0 {
				return
			}
			data, err = f.lineData(data[:0], line, size)
			if last && (errors.Is(err, errInvalid) || errors.Is(err, errLongLine)) {
				// The agent may be writing it now, so the position stays before it.
				r.Damaged(fmt.Sprint("line ", number), errTorn)
				return
			}
			r.Position.Offset += size
			if !last {
				r.Position.Line = number
			}
			if err != nil {
				r.Damaged(fmt.Sprint("line ", number), err)
			}
			for record := range bytes.Lines(data) {
				// Adapters make IDs from the number, so no two records may share one.
				r.Position.Record = max(r.Position.Record+1, number)
				if !f.skips(record) && !yield(plugins.Record{Line: r.Position.Record, Data: record[:len(record)-1]}, nil) {
					return
				}
			}
		}
	}
}

// lineData appends a line's records to data, each with a break after it. An
// error is about the rest of the line.
func (f *Format) lineData(data, line []byte, size int64) ([]byte, error) {
	if size > maxLine {
		return data, errLongLine
	}
	line = bytes.TrimRight(bytes.TrimPrefix(line, utf8BOM), "\r\n")
	if f.Framing == adapter.TextLines {
		return append(appendText(data, string(line), f.selector, f.clip), '\n'), nil
	}
	return f.appendRecords(data, line)
}

// readLine returns the next line, up to maxLine, and its whole size. The line is
// valid until the next read. One that the reader cannot hold is gathered in long.
func readLine(in *bufio.Reader, long *[]byte) (line []byte, size int64, err error) {
	for *long = (*long)[:0]; ; {
		part, err := in.ReadSlice('\n')
		ends := !errors.Is(err, bufio.ErrBufferFull)
		if size += int64(len(part)); ends && size == int64(len(part)) {
			return part, size, err
		}
		if size <= maxLine {
			*long = append(*long, part...)
		}
		if ends {
			return *long, size, err
		}
	}
}

// digest hashes the first and last bytes of what lies before offset.
func digest(f io.ReaderAt, offset int64) string {
	n := min(offset, 4096)
	hash := sha256.New()
	// A short or failed read changes the hash, and the file is then read from its start.
	_, _ = io.Copy(hash, io.MultiReader(io.NewSectionReader(f, 0, n), io.NewSectionReader(f, offset-n, n)))
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// skips reports whether the adapter has no use for a record. That costs far less to find out here than in the sandbox.
func (f *Format) skips(record []byte) bool {
	return slices.ContainsFunc(f.Skip, func(key string) bool {
		path, value, _ := strings.Cut(key, "=")
		return bytes.Contains(record, []byte(`"`+value+`"`)) &&
			holds(adapter.Scan(string(record)), keysOf(path), func(v adapter.Value) bool { return v.String() == value })
	})
}
