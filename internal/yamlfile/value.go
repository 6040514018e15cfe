package yamlfile

import "go.yaml.in/yaml/v3"

func (v Value) at(n *yaml.Node) Value {
	for n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	return Value{file: v.file, node: n, read: v.read}
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null" }

// Exists reports whether v was written at all, if only as null.
func (v Value) Exists() bool { return v.node != nil }

// IsNull reports whether v is absent or null.
func (v Value) IsNull() bool { return v.node == nil || isNull(v.node) }

// IsMap reports whether v has keys.
func (v Value) IsMap() bool { return v.node != nil && v.node.Kind == yaml.MappingNode }

// IsList reports whether v is a list.
func (v Value) IsList() bool { return v.node != nil && v.node.Kind == yaml.SequenceNode }

// IsText reports whether v is a single value, such as a word or a number.
func (v Value) IsText() bool { return !v.IsNull() && v.node.Kind == yaml.ScalarNode }

// Text returns a single value as it was written, and "" for any other.
func (v Value) Text() string {
	if !v.IsText() {
		return ""
	}
	if v.read != nil {
		v.read[v.node] = true
	}
	return v.node.Value
}

// Place returns where v was written.
func (v Value) Place() Place {
	if v.node == nil {
		return Place{v.file, 1}
	}
	return Place{v.file, v.node.Line}
}

// Items returns the items of a list. Any other value is a list of one.
func (v Value) Items() []Value {
	switch {
	case v.IsNull():
		return nil
	case !v.IsList():
		return []Value{v}
	}
	items := make([]Value, len(v.node.Content))
	for i, n := range v.node.Content {
		items[i] = v.at(n)
	}
	return items
}

// An Entry is a key and its value.
type Entry struct {
	Key   string
	Place Place // of the key
	Value Value
}

// Entries returns a map's own entries, and then those that "<<" merges in and
// that it does not override.
func (v Value) Entries() []Entry {
	own, merged := v.split()
	if len(merged) == 0 {
		return own
	}
	seen := map[string]bool{}
	for _, entry := range own {
		seen[entry.Key] = true
	}
	for _, entry := range merged {
		if !seen[entry.Key] {
			own, seen[entry.Key] = append(own, entry), true
		}
	}
	return own
}

func (v Value) split() (own, merged []Entry) {
	if !v.IsMap() {
		return nil, nil
	}
	own = make([]Entry, 0, len(v.node.Content)/2)
	for i := 0; i+1 < len(v.node.Content); i += 2 {
		key, value := v.at(v.node.Content[i]), v.at(v.node.Content[i+1])
		if key.node.Tag != "!!merge" {
			own = append(own, Entry{key.node.Value, key.Place(), value})
			continue
		}
		for _, source := range value.Items() {
			merged = append(merged, source.Entries()...)
		}
	}
	return own, merged
}

// Get returns the value of the first of the keys that the map has.
func (v Value) Get(keys ...string) Value {
	entries := v.Entries()
	for _, key := range keys {
		for _, entry := range entries {
			if entry.Key == key {
				entry.Value.key = key
				return entry.Value
			}
		}
	}
	return Value{file: v.file}
}
