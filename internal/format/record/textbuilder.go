package record

// textBuilder collects character data, and collapses each run of white space to one separator.
type textBuilder struct {
	text      []byte
	separator byte // to write before the next word
	isJoined  bool // white space before the next word is ignored
}

func (b *textBuilder) reset() { *b = textBuilder{text: b.text[:0]} }

func (b *textBuilder) separate(c byte) {
	if c == '\n' || b.separator == 0 && !b.isJoined {
		b.separator = c
	}
}

// join attaches the next word to the previous one.
func (b *textBuilder) join() {
	b.isJoined = true
	if b.separator == ' ' {
		b.separator = 0
	}
}

func (b *textBuilder) write(data []byte, options *Options) {
	for len(data) > 0 {
		n := 0
		for n < len(data) && data[n] > ' ' { // XML allows no other control characters than white space
			n++
		}
		if n == 0 {
			b.separate(' ')
			data = data[1:]
			continue
		}
		if b.separator != 0 && len(b.text) > 0 {
			b.text = options.appendGrowing(b.text, []byte{b.separator})
		}
		b.text = options.appendGrowing(b.text, data[:n])
		b.separator = 0
		b.isJoined = false
		data = data[n:]
	}
}
