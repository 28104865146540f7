// Package model defines the compiled language model: the generator writes it
// and the scorer reads it without copying, so that a command starts without decoding anything.
//
// A symbol is a one-byte code for a lower-case letter of one script. A cost is a
// negative log probability. A row is one cost for each language of a script,
// and a lane is the index of a language in a row.
package model

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

const (
	// Order is the length of the longest n-gram, word boundaries included.
	Order = 5
	// Nat is the cost of a probability of 1/e. Costs are negative logarithms, stored in a byte.
	Nat = 8

	// A row has WideRow lanes in the Latin table and NarrowRow in the others.
	WideRow   = 160
	NarrowRow = 32
	// FirstLane is the lane of a table's first language. The scorer keeps counters in the lanes before it.
	FirstLane = 3
	// PriorRow is the row that holds the cost of each language before any text is read.
	PriorRow = 0

	// The symbols of a script are these two and then its lower-case letters.
	// Those from a to z keep their ASCII codes.
	Boundary    = 1
	RareLetter  = 2
	FirstLetter = 3
	Symbols     = 256

	// MaxRows is the most rows that a Table can index.
	MaxRows = 1 << 16

	magic = "jsieve language model 3\n"
)

// A Gram is up to Order symbols, one a byte, with the last in the lowest byte.
type Gram uint64

// Last returns the final n symbols of g.
func (g Gram) Last(n int) Gram { return g & (1<<(8*n) - 1) }

// A Table gives, for the last symbol of an n-gram, its cost in each language of one script.
type Table struct {
	// Languages are those of the lanes from FirstLane on.
	Languages []Language
	// Width is the number of lanes in a row.
	Width int
	// Slots is a hash table without probing, of a power of two of uint32s:
	// a fingerprint above a row number. Of two n-grams that collide, the less useful is omitted.
	Slots []byte
	// Rows holds a row for each n-gram, with the highest cost in the unused lanes.
	// The first Symbols rows are those of the single symbols.
	Rows  []byte
	Words Dictionary
}

// A Language is one language in one script.
type Language struct {
	// Code is the canonical code, and Script the ISO 15924 code.
	Code, Script string
	// CrossEntropy, in nats a symbol, and Deficit, in nats a word, are the 90th percentiles
	// on text of this language that was held out of training.
	CrossEntropy, Deficit float64
	// KnownBias is added to the log odds that a text which is closest to this language is really in it.
	KnownBias float64
}

// The multipliers of the hash. It keeps to 32 bits so that a vector holds eight.
const (
	FifthFactor       = 0x85ebca6b
	SlotFactor        = 0x9e3779b1
	FingerprintFactor = 0xc2b2ae35
)

// Key folds g into 32 bits. That of a gram of up to four symbols is the gram itself.
func (g Gram) Key() uint32 { return uint32(g) + uint32(uint8(g>>32))*FifthFactor }

// SlotShift turns a 32-bit hash into the number of a slot.
func (t *Table) SlotShift() int { return bits.LeadingZeros32(uint32(len(t.Slots)/4 - 1)) }

// locate returns a key's slot and its fingerprint, which is never zero.
func (t *Table) locate(key uint32) (slot []byte, fingerprint uint32) {
	return t.Slots[key*SlotFactor>>t.SlotShift()*4:], key*FingerprintFactor&^(MaxRows-1) | MaxRows
}

// Insert maps g to a row, and reports false if its slot is taken.
func (t *Table) Insert(g Gram, row int) bool {
	slot, fingerprint := t.locate(g.Key())
	if binary.LittleEndian.Uint32(slot) != 0 {
		return false
	}
	binary.LittleEndian.PutUint32(slot, fingerprint|uint32(row))
	return true
}

// Row returns the row of the gram with a key, or fallback if it has none.
func (t *Table) Row(key, fallback uint32) uint32 {
	slot, fingerprint := t.locate(key)
	row := binary.LittleEndian.Uint32(slot) ^ fingerprint
	if row < MaxRows {
		return row
	}
	return fallback
}

// A Model is all the data of the scorer.
type Model struct {
	// Letters holds a symbol and a script byte for each code point below U+10000.
	Letters     []byte
	Tables      [TableCount]Table
	Calibration Calibration
}

// FeatureCount is the number of features of the logistic regression that decides whether a language is known.
const FeatureCount = 7

// A Calibration holds the parameters that are fitted on a development set,
// apart from each language's KnownBias and prior cost.
type Calibration struct {
	// The words of a text are not independent, so its deficits are divided by
	// Temperature, plus WordTemperature for each word, before the softmax.
	Temperature, WordTemperature float64
	// KnownWeights are the weights of the regression's features.
	KnownWeights [FeatureCount]float64
}

// RowWidth returns the number of lanes in a row of a script's Table.
func RowWidth(script int) int {
	if script == Latin {
		return WideRow
	}
	return NarrowRow
}

// listSections returns the sections of the stored form, given the encoded languages of each table and the encoded Calibration.
func (m *Model) listSections(languages *[TableCount][]byte, calibration *[]byte) []*[]byte {
	sections := []*[]byte{&m.Letters}
	for script := Latin; script < TableCount; script++ {
		t := &m.Tables[script]
		sections = append(sections, &languages[script], &t.Slots, &t.Rows, (*[]byte)(&t.Words))
	}
	return append(sections, calibration)
}

// alignUp rounds a file offset up to a multiple of the cache line size.
func alignUp(offset int) int { return (offset + BucketSize - 1) &^ (BucketSize - 1) }

// Encode returns the stored form: a version line, then for each section its
// length, padding up to a cache line, and its bytes.
func (m *Model) Encode() []byte {
	var languages [TableCount][]byte
	for script, t := range &m.Tables {
		for _, l := range t.Languages {
			languages[script] = fmt.Appendf(languages[script], "%s %s %.3f %.3f %.3f\n", l.Code, l.Script, l.CrossEntropy, l.Deficit, l.KnownBias)
		}
	}
	calibration, _ := binary.Append(nil, binary.LittleEndian, &m.Calibration) // fails only for types of variable size
	out := []byte(magic)
	for _, section := range m.listSections(&languages, &calibration) {
		out = binary.LittleEndian.AppendUint32(out, uint32(len(*section)))
		out = append(out, make([]byte, alignUp(len(out))-len(out))...)
		out = append(out, *section...)
	}
	return out
}

var errCorrupt = errors.New("the language model is truncated or has another version; regenerate it")

// Decode is the inverse of Encode. The model points into data.
func Decode(data []byte) (*Model, error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return nil, errCorrupt
	}
	m, offset := new(Model), len(magic)
	var languages [TableCount][]byte
	var calibration []byte
	for _, section := range m.listSections(&languages, &calibration) {
		start := alignUp(offset + 4)
		if start > len(data) {
			return nil, errCorrupt
		}
		offset = start + int(binary.LittleEndian.Uint32(data[offset:]))
		if offset > len(data) {
			return nil, errCorrupt
		}
		*section = data[start:offset]
	}
	_, err := binary.Decode(calibration, binary.LittleEndian, &m.Calibration)
	if err != nil {
		return nil, errCorrupt
	}
	for script := Latin; script < TableCount; script++ {
		t := &m.Tables[script]
		t.Width = RowWidth(script)
		for fields := range slices.Chunk(strings.Fields(string(languages[script])), languageFields) {
			l, err := parseLanguage(fields)
			if err != nil {
				return nil, err
			}
			t.Languages = append(t.Languages, l)
		}
	}
	return m, nil
}

// languageFields is the number of fields of an encoded Language.
const languageFields = 5

func parseLanguage(fields []string) (l Language, err error) {
	if len(fields) != languageFields {
		return l, errCorrupt
	}
	l.Code, l.Script = fields[0], fields[1]
	for i, value := range []*float64{&l.CrossEntropy, &l.Deficit, &l.KnownBias} {
		*value, err = strconv.ParseFloat(fields[2+i], 64)
		if err != nil {
			return l, errCorrupt
		}
	}
	return l, nil
}
