package stats

import (
	"sync"
	"sync/atomic"

	"jsieve/internal/platform/memory"
	"jsieve/internal/platform/timing"
)

const (
	initialCapacity = 1 << 12 // words
	idBlockSize     = 64      // a worker reserves this many ids at a time
	slotsPerWord    = 4
)

type word struct {
	key       wordKey
	count     int64
	class     uint32
	longIndex uint32 // in vocabulary.longWords, if the key is long
}

// A vocabulary assigns ids to words in the order of their first occurrence, so
// the frequent ones share cache lines. Id 0 is the null word, which also
// represents every word that is too long.
//
// All workers share one, so its cost does not grow with their number. It is a
// hash table with linear probing: a lookup takes no lock, and an insertion fills
// a word and then publishes its id with a compare-and-swap on the slot.
type vocabulary struct {
	// resizing is held for reading by each worker that has a batch, and for
	// writing to change the slices and maps below.
	resizing    sync.RWMutex
	words       []word // as long as the capacity
	slots       []uint32
	stopClasses map[wordKey]uint32
	filters     map[*StopWords]classFilter
	cores       int

	reservedIDs atomic.Uint32

	longMutex sync.Mutex
	longWords []string
}

func newVocabulary(cores int) *vocabulary {
	v := &vocabulary{
		words: make([]word, initialCapacity), slots: make([]uint32, slotsPerWord*initialCapacity),
		stopClasses: map[wordKey]uint32{}, filters: map[*StopWords]classFilter{}, cores: cores,
	}
	v.reset()
	return v
}

func (v *vocabulary) reset() {
	clear(v.getUsedWords())
	clear(v.slots)
	v.words[0] = word{key: wordKey{hi: 2}, class: classNotAWord} // a key that no word has
	v.reservedIDs.Store(1)
	v.longWords = []string{""} // the null word
}

// getUsedWords includes the reserved ids that no word has yet; their keys are zero.
func (v *vocabulary) getUsedWords() []word {
	return v.words[:min(int(v.reservedIDs.Load()), len(v.words))]
}

// runExclusively upgrades the caller's read lock for the duration of change.
func (v *vocabulary) runExclusively(change func()) {
	v.resizing.RUnlock()
	v.resizing.Lock()
	change()
	v.resizing.Unlock()
	v.resizing.RLock()
}

// findSlot returns the slot that holds key, or else the empty one where it belongs.
func (v *vocabulary) findSlot(key wordKey) *uint32 {
	for index := key.hash(); ; index++ {
		slot := &v.slots[index&uint32(len(v.slots)-1)]
		if id := atomic.LoadUint32(slot); id == 0 || v.words[id].key == key {
			return slot
		}
	}
}

// publish inserts the word with this id, unless its key is present already. It returns the id of the key.
func (v *vocabulary) publish(id uint32) uint32 {
	key := v.words[id].key
	for index := key.hash(); ; index++ {
		slot := &v.slots[index&uint32(len(v.slots)-1)]
		if atomic.LoadUint32(slot) == 0 && atomic.CompareAndSwapUint32(slot, 0, id) {
			return id
		}
		if other := atomic.LoadUint32(slot); v.words[other].key == key {
			return other
		}
	}
}

// An idBlock is the ids from next to end that one worker has reserved.
type idBlock struct{ next, end uint32 }

// intern returns the id of a word, and adds the word if it is new.
func (v *vocabulary) intern(key wordKey, wordBytes []byte, block *idBlock) uint32 {
	// Another worker may fill an empty slot at any moment, hence the second comparison.
	if id := atomic.LoadUint32(v.findSlot(key)); v.words[id].key == key {
		return id
	}
	if block.next == block.end {
		block.end = v.reservedIDs.Add(idBlockSize)
		block.next = block.end - idBlockSize
		if int(block.end) > len(v.words) {
			v.runExclusively(v.grow)
		}
	}
	w := word{key: key, class: v.stopClasses[key]}
	if !isWord(wordBytes) {
		w.class = classNotAWord
	}
	if key.isLong() {
		v.longMutex.Lock()
		w.longIndex = uint32(len(v.longWords))
		v.longWords = append(v.longWords, string(wordBytes))
		v.longMutex.Unlock()
	}
	v.words[block.next] = w
	id := v.publish(block.next)
	if id == block.next {
		block.next++
	} else {
		v.words[block.next] = word{}
	}
	return id
}

// grow doubles the capacity until it covers the reserved ids.
func (v *vocabulary) grow() {
	const chunkSize = 1 << 14
	for len(v.words) < int(v.reservedIDs.Load()) {
		previous, capacity := v.words, 2*len(v.words)
		v.words = memory.Make[word](capacity, capacity)
		v.slots = memory.Make[uint32](slotsPerWord*capacity, slotsPerWord*capacity)
		timing.RunEach("grow", v.cores, (len(previous)+chunkSize-1)/chunkSize, func(_, chunk int) {
			for id := chunk * chunkSize; id < min((chunk+1)*chunkSize, len(previous)); id++ {
				v.words[id] = previous[id]
				if id > 0 && previous[id].key != (wordKey{}) {
					v.publish(uint32(id))
				}
			}
		})
	}
}

func (v *vocabulary) appendWord(dst []byte, w *word) []byte {
	if w.key.isLong() {
		return append(dst, v.longWords[w.longIndex]...)
	}
	return w.key.appendShort(dst)
}
