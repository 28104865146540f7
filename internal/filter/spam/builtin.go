package spam

import (
	"bytes"
	_ "embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"strings"
	"unsafe"

	"jsieve/internal/platform/cpu"
)

// The lists are precompiled and used without copying, because building their
// tables would dominate the command's start-up time.
//
//go:generate go run ./gen lists lexicon.bin
//go:embed lexicon.bin
var compiledLexicon []byte

const magic = "jsieve lexicon 3\n"

// NewLexicon returns the built-in lexicons, with or without their adult terms.
func NewLexicon(withAdult bool) *Lexicon {
	data, isCurrent := bytes.CutPrefix(compiledLexicon, []byte(magic))
	if !isCurrent {
		panic("lexicon.bin has another format version: run go generate")
	}
	readSection := func() []byte {
		end := 4 + binary.LittleEndian.Uint32(data)
		section := data[4:end]
		data = data[end:]
		return section
	}
	l := &Lexicon{skipBuiltInAdult: !withAdult}
	l.prefilters = &castSlice[[passCount]prefilter](readSection())[0]
	l.terms = castSlice[term](readSection())
	l.builtInEntries.slots = castSlice[uint64](readSection())
	l.builtInEntries.lexiconSets = castSlice[Set](readSection())
	for line := range strings.Lines(string(readSection())) {
		heading, hostSubstrings, _ := strings.Cut(line, "\t")
		template, err := l.startTopic(heading)
		if err != nil {
			panic(err)
		}
		topic := &l.topics[template.topic]
		if withAdult || topic.category != Adult {
			topic.hostSubstrings = strings.Fields(hostSubstrings)
		}
	}
	return l
}

// Compile converts the directory of built-in lists to the format that NewLexicon
// reads: a version line, then sections that are each preceded by their length.
func Compile(lists fs.FS) ([]byte, error) {
	l := new(Lexicon)
	for _, code := range Languages {
		content, err := fs.ReadFile(lists, code+".txt")
		if err != nil {
			return nil, err
		}
		if err := l.parseList(code+".txt", content, LookupLexicon(code)); err != nil {
			return nil, err
		}
	}
	entries := packEntries(&l.addedEntries)
	if len(l.terms) > math.MaxUint16+1 || len(entries.lexiconSets) > math.MaxUint8+1 {
		return nil, fmt.Errorf("the built-in lists have %d terms and %d distinct lexicon sets; a packed entry indexes 65536 and 256",
			len(l.terms), len(entries.lexiconSets))
	}
	var topics []byte
	for _, topic := range l.topics {
		topics = fmt.Appendf(topics, "%s\t%s\n", topic.heading, strings.Join(topic.hostSubstrings, " "))
	}
	sections := [][]byte{
		castSlice[byte](l.prefilters[:]), castSlice[byte](l.terms),
		castSlice[byte](entries.slots), castSlice[byte](entries.lexiconSets), topics,
	}
	compiled := []byte(magic)
	for _, section := range sections {
		compiled = binary.LittleEndian.AppendUint32(compiled, uint32(len(section)))
		compiled = append(compiled, section...)
	}
	return compiled, nil
}

// castSlice reinterprets the memory of s. Every supported processor is
// little-endian and permits unaligned loads.
func castSlice[To, From any](s []From) []To {
	length := len(s) * int(unsafe.Sizeof(*new(From))) / int(unsafe.Sizeof(*new(To)))
	return slices.Clip(unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(s))), length))
}

// A packedTable is a read-only hash table of entries, with linear probing and 8 bytes per slot:
//
//	bits 25-63  the low 39 bits of the key, whose high bits select the first slot
//	bit  24     endsLongerTerm
//	bits 16-23  index in lexiconSets
//	bits 0-15   termIndex
//
// An empty slot is 0. The last slot is always empty, and ends every probe.
type packedTable struct {
	slots       []uint64
	lexiconSets []Set // the first is the empty set
}

const (
	lexiconSetShift = 16
	longerTermBit   = 1 << 24
	keyShift        = 25
	// overflowSlots follow those that a key can select, so that probing need not wrap around.
	overflowSlots = 64
)

func (t *packedTable) computeFirstSlot(key uint64) uint64 {
	return key >> 32 * uint64(len(t.slots)-overflowSlots) >> 32
}

func packEntries(entries *table[entry]) packedTable {
	t := packedTable{slots: make([]uint64, entries.count*3/2+overflowSlots), lexiconSets: []Set{0}}
	for _, slot := range entries.slots {
		if slot.hash == 0 {
			continue
		}
		if !slices.Contains(t.lexiconSets, slot.value.lexicons) {
			t.lexiconSets = append(t.lexiconSets, slot.value.lexicons)
		}
		setIndex := slices.Index(t.lexiconSets, slot.value.lexicons)
		packed := slot.hash<<keyShift | uint64(setIndex)<<lexiconSetShift | uint64(slot.value.termIndex)
		if slot.value.endsLongerTerm {
			packed |= longerTermBit
		}
		probed := t.slots[t.computeFirstSlot(slot.hash) : len(t.slots)-1]
		probed[slices.Index(probed, 0)] = packed
	}
	return t
}

// prefetch starts to load the slots that find will probe for key.
func (t *packedTable) prefetch(key uint64) {
	if t.slots != nil {
		cpu.Prefetch(unsafe.Pointer(&t.slots[t.computeFirstSlot(key)]))
	}
}

// find returns the entry of key, or the zero entry.
func (t *packedTable) find(key uint64) entry {
	if t.slots == nil {
		return entry{}
	}
	for i := t.computeFirstSlot(key); ; i++ {
		packed := t.slots[i]
		if (packed^key<<keyShift)>>keyShift == 0 || packed == 0 {
			return entry{
				termIndex:      int32(uint16(packed)),
				lexicons:       t.lexiconSets[uint8(packed>>lexiconSetShift)],
				endsLongerTerm: packed&longerTermBit != 0,
			}
		}
	}
}
