package domain

import (
	"maps"
	"slices"
	"unicode/utf8"
)

// MapText returns a copy of the lesson with change applied to each of its texts. IDs stay as they are.
func (l Lesson) MapText(change func(string) string) Lesson {
	l.Commands, l.Paths, l.Blocks = slices.Clone(l.Commands), slices.Clone(l.Paths), slices.Clone(l.Blocks)
	for _, text := range []*string{&l.Text, &l.Cause, &l.Subject, &l.Failed, &l.Remedy, &l.Quote, &l.Program, &l.Why, &l.File.Content} {
		if *text != "" {
			*text = change(*text)
		}
	}
	for _, list := range [][]string{l.Commands, l.Paths, l.Blocks} {
		for i := range list {
			list[i] = change(list[i])
		}
	}
	return l
}

// MapText returns a copy of the revision with change applied to its text files and to its lessons' texts.
func (r Revision) MapText(change func(string) string) Revision {
	return r.MapFiles(change).MapLessons(func(l Lesson) (Lesson, bool) { return l.MapText(change), true })
}

// MapFiles returns a copy of the revision with change applied to each text file, and to the copies of files in its provenance.
func (r Revision) MapFiles(change func(string) string) Revision {
	r.Files = MapFiles(r.Files, change)
	if r.Written != "" {
		r.Written = change(r.Written)
	}
	if r.Upstream != nil {
		r.Upstream = new(*r.Upstream)
		r.Upstream.Files = MapFiles(r.Upstream.Files, change)
	}
	if r.Imported != nil {
		r.Imported = new(*r.Imported)
		r.Imported.Files = MapFiles(r.Imported.Files, change)
	}
	return r
}

// MapLessons returns a copy of the revision with change applied to each lesson, less those for which it returns false.
func (r Revision) MapLessons(change func(Lesson) (Lesson, bool)) Revision {
	r.Lessons = MapLessons(r.Lessons, change)
	if r.Imported != nil {
		r.Imported = new(*r.Imported)
		r.Imported.Lessons = MapLessons(r.Imported.Lessons, change)
	}
	return r
}

// MapLessons returns a new list with change applied to each lesson, less those for which it returns false.
func MapLessons(lessons []Lesson, change func(Lesson) (Lesson, bool)) []Lesson {
	mapped := lessons[:0:0]
	for _, l := range lessons {
		if l, keep := change(l); keep {
			mapped = append(mapped, l)
		}
	}
	return mapped
}

// MapFiles returns a copy of files with change applied to each one that is text.
func MapFiles[Content []byte | string](files map[string]Content, change func(string) string) map[string]Content {
	files = maps.Clone(files)
	for path, content := range files {
		if text := string(content); text != "" && utf8.ValidString(text) {
			files[path] = Content(change(text))
		}
	}
	return files
}
