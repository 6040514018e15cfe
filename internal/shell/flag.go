package shell

import "strings"

// Has reports whether the call has a flag. The spec lists its spellings and,
// after a space, the values wanted: "-I|--no-ignore", "-e|--extension rs|.rs".
// Valued holds the letters of the other short flags that take a value.
func (c *Call) Has(spec, valued string) bool {
	names, values, wantValue := strings.Cut(strings.TrimSpace(spec), " ")
	if wantValue {
		valued += ValuedLetters(spec)
	}
	found := false
	c.scan(valued, names, func(name, value string) {
		found = found || name != "" && among(name, names) && (!wantValue || among(value, strings.TrimSpace(values)))
	})
	return found
}

// ValuedLetters returns the short flags that a spec of Has gives a value.
func ValuedLetters(spec string) string {
	names, _, ok := strings.Cut(strings.TrimSpace(spec), " ")
	letters := ""
	for name := range strings.SplitSeq(names, "|") {
		if ok && len(name) == 2 {
			letters += name[1:]
		}
	}
	return letters
}

// Operands returns the arguments that are no flags, nor the values of the
// short flags in valued.
func (c *Call) Operands(valued string) []string {
	var operands []string
	c.scan(valued, "", func(name, value string) {
		if name == "" {
			operands = append(operands, value)
		}
	})
	return operands
}

// Own returns the arguments, less those of a command that the call runs on its
// results, as with "fd -x wc -l".
func (c *Call) Own() []string { return c.own }

// scan reads the arguments as getopt does, and calls each for every flag and operand.
// An operand has the name "". It is not known which long flags take a value, so the
// word after one is reported twice: as its value, and by itself. The flags listed in
// whole, such as find's -name, are not split into letters.
func (c *Call) scan(valued, whole string, each func(name, value string)) {
	for i := 0; i < len(c.own); i++ {
		arg, next := c.own[i], ""
		if i+1 < len(c.own) {
			next = c.own[i+1]
		}
		name, value, attached := strings.Cut(arg, "=")
		switch {
		case arg == "--":
			for _, operand := range c.own[i+1:] {
				each("", operand)
			}
			return
		case strings.HasPrefix(arg, "--"), len(name) > 2 && isShort(arg) && among(name, whole):
			if !attached {
				value = next
			}
			each(name, value)
		case isShort(arg):
			if scanCluster(arg, next, valued, each) {
				i++
			}
		default:
			each("", arg)
		}
	}
}

// scanCluster reads short flags, and reports whether the last took the next word.
func scanCluster(arg, next, valued string, each func(name, value string)) bool {
	for i := 1; i < len(arg); i++ {
		name := arg[:2]
		if i > 1 {
			name = "-" + arg[i:i+1]
		}
		switch rest := arg[i+1:]; {
		case strings.IndexByte(valued, arg[i]) < 0 && !strings.HasPrefix(rest, "="):
			each(name, "")
		case rest == "":
			each(name, next)
			return true
		default:
			each(name, strings.TrimPrefix(rest, "="))
			return false
		}
	}
	return false
}

func isShort(arg string) bool { return len(arg) > 1 && arg[0] == '-' && arg[1] != '-' }

// Is reports whether the call starts one of programs, as in "fd|fdfind".
func (c *Call) Is(programs string) bool {
	for program := range strings.SplitSeq(programs, "|") {
		if strings.Contains(program, c.Program) && programName(program) == c.Program {
			return true
		}
	}
	return false
}

func among(word, list string) bool {
	for item := range strings.SplitSeq(list, "|") {
		if item == word {
			return true
		}
	}
	return word == list
}
