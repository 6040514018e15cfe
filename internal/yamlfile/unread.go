package yamlfile

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// Tracked returns v in a form that remembers which of its values are read, by
// Text or Decode. To ask whether a key exists is not to read it.
func (v Value) Tracked() Value {
	v.read = map[*yaml.Node]bool{}
	return v
}

// Untracked returns v in a form that can be looked at without counting as read.
func (v Value) Untracked() Value {
	v.read = nil
	return v
}

// Unread returns the entries within a tracked value that hold text which was never
// read. Each Key is a dotted path from v to the outermost key under which nothing was
// read. Keys that pass accepts are skipped, with all that is below them.
func (v Value) Unread(pass func(key string) bool) []Entry {
	var unread []Entry
	if v.IsList() {
		for _, item := range v.Items() {
			unread = append(unread, item.Unread(pass)...)
		}
	}
	for _, entry := range v.Entries() {
		switch value := entry.Value; {
		case pass(entry.Key) || !value.holds(false):
		case !value.holds(true) || slices.ContainsFunc(value.Items(), Value.isUnreadText):
			unread = append(unread, entry)
		default:
			for _, inner := range value.Unread(pass) {
				inner.Key = entry.Key + "." + inner.Key
				unread = append(unread, inner)
			}
		}
	}
	return unread
}

func (v Value) isUnreadText() bool { return v.IsText() && v.holds(false) }

// holds reports whether v has, at any depth, text that was read, or that was not.
func (v Value) holds(read bool) bool {
	switch {
	case v.IsList():
		return slices.ContainsFunc(v.Items(), func(item Value) bool { return item.holds(read) })
	case v.IsMap():
		return slices.ContainsFunc(v.Entries(), func(entry Entry) bool { return entry.Value.holds(read) })
	}
	return v.IsText() && v.node.Value != "" && v.read[v.node] == read
}
