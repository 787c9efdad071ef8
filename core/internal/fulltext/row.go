package fulltext

// Row is the number of a row. It packs all that ranking needs to know of the row, so that ranking reads only the lists of
// the query's terms. From the high bits down, it has a session's number, an atom's number in the session, and then
//   - for an atom, zeros;
//   - for its summary, the summary's length;
//   - for one of its parts, the part's number in the atom, and its kind.
type Row int64

const (
	kindBits     = 2
	atomShift    = 17
	sessionShift = 32 // the tables in PostgreSQL rely on this
	mostAtoms    = 1 << (sessionShift - atomShift)
	mostParts    = 1 << (atomShift - kindBits)
)

// AtomRow returns the row of a session's atom.
func AtomRow(session int64, atom int) Row { return Row(session<<sessionShift | int64(atom)<<atomShift) }

// Session returns the number of the row's session.
func (r Row) Session() int64 { return int64(r) >> sessionShift }

// AtomNumber returns the place of the row's atom in its session.
func (r Row) AtomNumber() int { return int(r>>atomShift) & (mostAtoms - 1) }

// Atom returns the first row of the row's atom.
func (r Row) Atom() Row { return r >> atomShift << atomShift }

// EndOfAtom returns the last row that the row's atom can have.
func (r Row) EndOfAtom() Row { return r | (1<<atomShift - 1) }

func (r Row) length() int { return int(r - r.Atom()) }
func (r Row) kind() kind  { return kind(r & (1<<kindBits - 1)) }

func (r Row) part(number int, k kind) Row { return r | Row(number<<kindBits) | Row(k) }

// kind says what a part of an atom is. Among equal matches of an error, a greater kind is the better answer.
type kind int

const (
	// ordinary is a run of events with no failure in it.
	ordinary kind = iota
	// failed is one command that failed, and cured is one whose failure was then overcome.
	failed
	cured
)
