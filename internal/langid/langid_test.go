package langid

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	unicodeencoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"

	"jsieve/internal/langid/model"
)

const (
	slovene     = "Včeraj smo se z vlakom odpeljali na obalo, kjer nas je že čakala babica s svežim kruhom. "
	englishText = "Yesterday we took the train to the coast, where our grandmother was waiting with fresh bread. "
)

func TestDetect(t *testing.T) {
	d := NewDetector(nil, 1024)
	for text, expected := range map[string]string{
		slovene:                  "sl",
		strings.ToUpper(slovene): "sl",
		norm.NFD.String(slovene): "sl",
		englishText:              "en",
		"Hello world":            "en",
		"Juče smo vozom otišli na more, gde nas je baka već čekala sa svežim hlebom i mlekom.":              "sr",
		"Јуче смо возом отишли на море, где нас је бака већ чекала са свежим хлебом.":                       "sr",
		"Jučer smo vlakom otišli na obalu, gdje nas je baka već tjedan dana čekala sa svježim kruhom.":      "hr",
		"Вчера мы поехали на поезде к морю, где нас уже ждала бабушка со свежим хлебом.":                    "ru",
		"ذَهَبْنَا أَمْسِ بِالْقِطَارِ إِلَى الْبَحْرِ حَيْثُ كَانَتْ جَدَّتِي تَنْتَظِرُنَا فِي بَيْتِهَا": "ar",
		"कल हम रेलगाड़ी से समुद्र के किनारे गए थे, जहाँ दादी हमारा इंतज़ार कर रही थीं।":                     "hi",
		"Χθες πήγαμε με το τρένο στη θάλασσα.":                                                              "el",
		"昨天我们坐火车去了海边，用 iPhone 拍了很多照片。":                                                                      "zh",
		"昨日、電車で海岸へ行きました。":                                                                                   "ja",
		"어제 우리는 기차를 타고 바다에 갔다.":                                                                             "ko",
		"ትናንት በባቡር ወደ ባህር ዳርቻ ሄድን፤ አያታችን እየጠበቀችን ነበር።":                                                      "am",
		"Onte fomos en tren á costa, onde xa nos agardaba a avoa cunha bóla de pan fresco.":                 "gl",
		"Í gjár fóru vit við toki út til strondina, har omma longu bíðaði eftir okkum.":                     "fo",
		"हिजो हामी रेल चढेर समुद्र किनारमा गयौं, जहाँ हजुरआमा हामीलाई पर्खिरहनुभएको थियो।":                  "ne",
		"מיר זענען נעכטן געפֿאָרן מיט דער באַן צום ים, וווּ די באָבע האָט אויף אונדז געוואַרט.":             "yi",
		"ᠮᠣᠩᠭᠣᠯ ᠪᠢᠴᠢᠭ":                                                     Unknown, // the traditional Mongolian script
		"𞤀𞤣𞤤𞤢𞤥 𞤆𞤵𞤤𞤢𞤪 ok":                                                   Unknown, // Adlam, beyond U+FFFF
		"Ｗｅ　ｔｏｏｋ　ｔｈｅ　ｔｒａｉｎ　ｔｏ　ｔｈｅ　ｃｏａｓｔ":                                   "en",
		"Сначала откройте Visual Studio Code, затем Windows Terminal.":     "ru",
		"Вчера купил Apple MacBook Pro и Microsoft Surface Laptop Studio.": "ru",
		"Άνοιξε το Google Play Store και πάτησε Install.":                  "el",
		"先在 Visual Studio Code 里安装 Python Extension Pack 再重启。":             "zh",
		"The name 北京 means the northern capital.":                          "en",
		"我最喜欢的动画是《となりのトトロ》，已经看过很多遍了。":                                      "zh",
		"東京都知事選挙の投開票が行われた。":                                                "ja",
		"":                        Unknown,
		" \n12, 34 – 56 🙂":        Unknown,
		strings.Repeat("a", 5000): Unknown,
	} {
		if r := d.Detect([]byte(text)); r.Language() != expected {
			t.Errorf("%.40q: actual %s, expected %s", text, r.Language(), expected)
		}
	}
}

func TestModelHasTheLanguagesOfLocale(t *testing.T) {
	table, err := os.ReadFile("../text/locale/codes.txt")
	if err != nil {
		t.Fatal(err)
	}
	var expected []string
	for line := range strings.Lines(string(table)) {
		expected = append(expected, strings.Fields(line)[0])
	}
	if !slices.Equal(Languages(), expected) {
		t.Errorf("the model has %v, but codes.txt has %v", Languages(), expected)
	}
}

func TestNonLinguisticTextIsNotEvidence(t *testing.T) {
	data := make([]byte, 60_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	encoded := base64.StdEncoding.EncodeToString(data)
	var wrapped strings.Builder
	for line := range slices.Chunk([]byte(encoded), 76) {
		fmt.Fprintf(&wrapped, "%s\n", line)
	}
	d := NewDetector(nil, 1024)
	expected := d.Detect([]byte(slovene)).Letters
	for _, extra := range []string{
		"https://example.com/the-weather-today?where=here", "https://ru.example.org/wiki/Погода_сегодня", "www.weather.example",
		"(example.co.uk/the/weather)", "customer.service@example.com", "example.net.", encoded, wrapped.String(), hex.EncodeToString(data),
	} {
		r := d.Detect([]byte(slovene + extra))
		// A line of base64 can lack digits by chance.
		if r.Language() != "sl" || r.Letters != expected && extra != wrapped.String() {
			t.Errorf("%.50s: actual %s with %d letters, expected sl with %d", extra, r.Language(), r.Letters, expected)
		}
	}
	for _, prose := range []string{"and/or", "npr.tako", "konec.Nato", "1990s", "d.o.o.", "@user"} {
		actual := string(AppendLinguistic(nil, []byte(prose)))
		if actual != prose {
			t.Errorf("AppendLinguistic(%q) = %q", prose, actual)
		}
	}
}

func TestLabelsOfNumbersAreNotEvidence(t *testing.T) {
	text := slovene + strings.Repeat("vol. 112, no 34, pp. 567-589; ", 200) + slovene
	r := NewDetector(nil, 1024).Detect([]byte(text))
	if r.Language() != "sl" {
		t.Errorf("actual %+v, expected sl", r)
	}
	actual := string(appendUnlabeled(nil, []byte("glej str. 12 3 in člen 4, zakona 5")))
	expected := "glej \x00\x00 in člen\x00, zakona\x00"
	if actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestMisdecodedTextKeepsItsLanguage(t *testing.T) {
	d := NewDetector(nil, 1024)
	for _, test := range []struct {
		language, text string
		written        encoding.Encoding
	}{
		{language: "tr", written: charmap.Windows1254, text: "Işığı açtığımda çalıştığı kağıtların dağıldığını, kardeşimin şaşkınlığını ve ağladığını gördüm. "},
		{language: "lv", written: charmap.Windows1257, text: "Vakarā mēs braucām pie jūras, kur vecmāmiņa mūs jau gaidīja ar svaigām ķiršu plātsmaizēm un tēju. "},
		{language: "cs", written: charmap.Windows1250, text: "Včera večer řidiči čtyř vozů přijeli těsně před půlnocí a děti ještě běžely přes náměstí. "},
		{language: "pl", written: unicodeencoding.UTF8, text: "Wczoraj część gości wzięła książki, żeby móc się uczyć, choć było już późno i padał śnieg. "},
	} {
		encoded, err := test.written.NewEncoder().String(test.text)
		if err != nil {
			t.Fatal(err)
		}
		misdecoded, err := charmap.Windows1252.NewDecoder().String(encoded)
		if err != nil {
			t.Fatal(err)
		}
		for _, count := range []int{1, 8, 100} {
			r := d.Detect([]byte(strings.Repeat(misdecoded, count)))
			if r.Language() != test.language {
				t.Errorf("%d times %s: actual %+v, expected %s", count, misdecoded, r, test.language)
			}
		}
	}
}

func TestUnaccentedTextKeepsItsLanguage(t *testing.T) {
	const turkish = "Dun aksam kardesimle birlikte markete gittik ve annemin dogum gunu icin guzel bir hediye aldik. "
	r := NewDetector(nil, 0).Detect([]byte(strings.Repeat(turkish, 8)))
	if r.Language() != "tr" {
		t.Errorf("actual %+v, expected tr", r)
	}
}

func TestHalfSampleDecidesOnlyMonolingualText(t *testing.T) {
	d := NewDetector(nil, 1024)
	r := d.Detect([]byte(strings.Repeat(slovene, 100)))
	if r.Language() != "sl" || r.Letters > 512 {
		t.Errorf("actual %+v, expected sl from at most 512 letters", r)
	}
	for quarter := range 4 {
		text := strings.Repeat(slovene, 25*quarter) + strings.Repeat(englishText, 25) + strings.Repeat(slovene, 75-25*quarter)
		r = d.Detect([]byte(text))
		if r.Letters <= 512 || r.Foreign < 0.15 || r.Foreign > 0.35 {
			t.Errorf("English in quarter %d: actual %+v, expected a full sample with a foreign ratio of about 0.25", quarter, r)
		}
	}
}

func TestLatinNamesAreNotForeign(t *testing.T) {
	d := NewDetector(nil, 0)
	for _, text := range []string{
		"เมื่อวานฉันซื้อ Samsung Galaxy Ultra ที่ร้าน Power Buy และติดตั้ง app store แล้ว ",
		"कल मैंने Samsung Galaxy Ultra खरीदा और Google Play Store से app download किया। ",
	} {
		foreign := d.Detect([]byte(text)).Foreign
		if foreign != 0 {
			t.Errorf("%s: foreign ratio %v, expected 0", text, foreign)
		}
		foreign = d.Detect([]byte(strings.Repeat(text, 4) + englishText)).Foreign
		if foreign < 0.2 {
			t.Errorf("%s with an English sentence: foreign ratio %v, expected at least 0.2", text, foreign)
		}
	}
}

func TestEnglishLosesOnAnEvenlyBilingualPage(t *testing.T) {
	d := NewDetector(nil, 0)
	for englishCount, expected := range map[int]string{20: "sl", 40: "en"} {
		r := d.Detect([]byte(strings.Repeat(slovene, 20) + strings.Repeat(englishText, englishCount)))
		if r.Language() != expected {
			t.Errorf("%d English sentences: actual %s, expected %s", englishCount, r.Language(), expected)
		}
	}
}

func TestLanguageOutsideTheModelIsUnknown(t *testing.T) {
	const greenlandic = "Aalisartut ullaakkut umiatsiaminnik aallalersimapput aamma pujorsuaq tasersuarmiittoq peerutinngippat utaqqisariaqarput. "
	r := NewDetector(nil, 0).Detect([]byte(strings.Repeat(greenlandic, 8)))
	if r.Language() != Unknown || r.Script != "Latn" {
		t.Errorf("actual %+v", r)
	}
}

func TestRandomCharactersAreUnknown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"abcdefghijklmnopqrstuvwxyz0123456789", "abcdefghijklmnopqrstuvwxyz    ", "0123456789abcdef"} {
		text := make([]byte, 1<<20)
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		for _, maxChars := range []int{1024, 0} {
			if r := NewDetector(nil, maxChars).Detect(text); r.Language() != Unknown || r.Score() != 0 {
				t.Errorf("%s: actual %+v", alphabet, r)
			}
		}
	}
}

func TestScoreOfALongTextIsItsFractionInTheLanguage(t *testing.T) {
	text := strings.Repeat(slovene, 750) + strings.Repeat(englishText, 250)
	for _, maxChars := range []int{2048, 0} {
		r := NewDetector(nil, maxChars).Detect([]byte(text))
		if r.Language() != "sl" || r.Score() < 0.65 || r.Score() > 0.85 {
			t.Errorf("actual %s with a score of %.2f, expected sl with about 0.75", r.Language(), r.Score())
		}
	}
}

func TestDistanceCountsTargetsAsOne(t *testing.T) {
	r := Result{Predictions: []Prediction{{Language: "hr", Probability: 0.5}, {Language: "bs", Probability: 0.375}, {Language: "sl", Probability: 0.125}}}
	actual := []float64{r.Distance(nil), r.Distance([]string{"hr", "bs"}), r.Distance([]string{"bs", "sl"})}
	if expected := []float64{0.125, 0.75, 0.125}; !slices.Equal(actual, expected) {
		t.Errorf("actual %v, expected %v", actual, expected)
	}
}

func generateTexts() *rapid.Generator[string] {
	pieces := strings.Fields(slovene + englishText + "— ’ 1 . на море 海 の " + strings.Repeat("ž", 70) + " internationalization")
	return rapid.Custom(func(t *rapid.T) string {
		piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.Just(" "), rapid.StringMatching("[a-zA-Zčő ]{0,20}"))
		return strings.Repeat(strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), ""), rapid.IntRange(1, 30).Draw(t, "times"))
	})
}

// computeWordDeficits scores a Latin word one symbol and one language at a time.
func computeWordDeficits(m *model.Model, letters []rune) []int {
	table := &m.Tables[model.Latin]
	symbols := []uint8{model.Boundary}
	for _, r := range letters {
		symbols = append(symbols, m.Letters[2*r])
	}
	symbols = append(symbols, model.Boundary)
	costs := make([]int, len(table.Languages))
	for end := 1; end < len(symbols); end++ {
		rowIndex, g := uint32(symbols[end]), model.Gram(symbols[end])
		for back := 1; back < model.Order && back <= end; back++ {
			g |= model.Gram(symbols[end-back]) << (8 * back)
			rowIndex = table.Row(g.Key(), rowIndex)
		}
		for i := range costs {
			costs[i] += int(table.Rows[int(rowIndex)*table.Width+model.FirstLane+i])
		}
	}
	if len(letters) <= model.MaxDictionaryLetters {
		var padded [16]byte
		offset, fingerprint := table.Words.Locate(model.HashPrefix(&padded, copy(padded[:], symbols[1:len(symbols)-1])))
		for i := range model.BucketEntries {
			entry := table.Words[int(offset)+2*i:]
			if le.Uint16(entry) == fingerprint {
				costs[entry[2*model.BucketEntries]-model.FirstLane] = int(entry[2*model.BucketEntries+1])
			}
		}
	}
	limit, minimum := maxWordDeficit, slices.Min(costs)
	if unicode.IsUpper(letters[0]) {
		limit = maxNameDeficit
	}
	for i := range costs {
		costs[i] = min(costs[i]-minimum, limit)
	}
	return costs
}

func TestPassagesEqualTheSlowSum(t *testing.T) {
	d := NewDetector(nil, 0)
	rapid.Check(t, func(t *rapid.T) {
		text := string(AppendLinguistic(nil, []byte(generateTexts().Draw(t, "text"))))
		var words [][]rune
		for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.Is(unicode.Latin, r) }) {
			words = slices.AppendSeq(words, slices.Chunk([]rune(field), model.MaxWordLetters))
		}
		d.collectEvidence([]byte(text), fullWindows)
		passages := d.evidence[model.Latin].passages
		for chunk := range slices.Chunk(words, passageWords) {
			expected := make([]int, len(d.model.Tables[model.Latin].Languages))
			for _, letters := range chunk {
				for i, deficit := range computeWordDeficits(d.model, letters) {
					expected[i] += deficit
				}
			}
			minimum := slices.Min(expected)
			for i, sum := range expected {
				actual := int(passages[0].deficits[model.FirstLane+i])
				if actual != min(sum-minimum, maxPassageDeficit) || int(passages[0].wordDeficit) != minimum {
					t.Fatalf("%q, language %d: actual %d+%d, expected %d", chunk, i, passages[0].wordDeficit, actual, sum)
				}
			}
			passages = passages[1:]
		}
		if len(passages) > 0 {
			t.Fatalf("%d passages too many", len(passages))
		}
	})
}

func TestResultDoesNotDependOnEarlierTexts(t *testing.T) {
	used := NewDetector(nil, 512)
	rapid.Check(t, func(t *rapid.T) {
		text := generateTexts().Draw(t, "text") + rapid.String().Draw(t, "tail") + slovene
		expected := NewDetector(nil, 512).Detect([]byte(text))
		for extraCapacity := range 2 {
			actual := used.Detect(append(make([]byte, 0, len(text)+32*extraCapacity), text...))
			if len(actual.Predictions) == 0 && len(expected.Predictions) == 0 {
				actual.Predictions = expected.Predictions // nil or empty
			}
			if !reflect.DeepEqual(actual, expected) {
				t.Fatalf("actual %+v, expected %+v", actual, expected)
			}
		}
	})
}

func TestSampleIsCompleteCharactersInOrderWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, maxChars := []byte(generateTexts().Draw(t, "text")), rapid.IntRange(16, 1500).Draw(t, "maxChars")
		chars, last := 0, 0
		for start, end := range Sample(text, maxChars) {
			if start < last || !utf8.Valid(text[start:end]) {
				t.Fatalf("bad window %d:%d after %d", start, end, last)
			}
			chars, last = chars+utf8.RuneCount(text[start:end]), end
		}
		if all := utf8.RuneCount(text); chars > maxChars || all <= maxChars && chars != all {
			t.Fatalf("sampled %d of %d characters", chars, all)
		}
	})
}

func TestDetectDoesNotAllocate(t *testing.T) {
	d, text := NewDetector(nil, 1024), []byte(strings.Repeat(slovene+"d’été на море ", 50))
	if n := testing.AllocsPerRun(10, func() { d.Detect(text) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzDetect(f *testing.F) {
	f.Add([]byte(slovene), 0)
	f.Add([]byte("see http://x.org/\xc3 a@b.c 1a2b3c4d5e6f7a8b9c0d1e"), 20)
	f.Add([]byte("e\u0301—\xc4"), 16)
	d := NewDetector(nil, 0)
	f.Fuzz(func(t *testing.T, text []byte, maxChars int) {
		d.maxChars = max(0, maxChars)
		if r := d.Detect(text); !(r.Score() >= 0 && r.Score() <= 1) {
			t.Fatalf("%+v", r)
		}
	})
}

// BenchmarkDetect gives every sixth word a random ending, so that the cache misses about as often as in real text.
func BenchmarkDetect(b *testing.B) {
	random, words := rand.New(rand.NewPCG(5, 6)), strings.Fields(slovene+englishText)
	var text []byte
	for len(text) < 8<<20 {
		text = append(text, words[random.IntN(len(words))]...)
		if random.IntN(6) == 0 {
			text = fmt.Appendf(text, "%c%c%c", 'a'+random.IntN(26), 'a'+random.IntN(26), 'a'+random.IntN(26))
		}
		text = append(text, ' ')
	}
	d := NewDetector(nil, 0)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for doc := range slices.Chunk(text, 1024) {
			d.Detect(doc)
		}
	}
}
