package mojibake

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
)

var samples = map[string]string{
	"sl": "Včeraj smo čakali na vlak, ki je večkrat obtičal v snegu. Šele ponoči smo že prišli domov.",
	"de": "Gestern mußten wir über eine Stunde auf den verspäteten Zug warten, größtenteils draußen.",
	"fr": "Hier, nous étions près de la rivière, à côté du marché où l’on achète des pêches très mûres.",
	"pl": "Wczoraj czekaliśmy na pociąg, który utknął w śniegu. Późną nocą wróciliśmy już do Łodzi, było pięknie.",
	"tr": "Dün akşam yağmur yağdı, ışıklar söndü ve çocuklar sıcak mutfakta şarkı söyledi.",
	"lt": "Vakar mes ilgai laukėme traukinio, kuris įstrigo sniege, ir grįžome į namus tik vėlai naktį, šąlant.",
	"vi": "Hôm qua chúng tôi đã chờ tàu rất lâu ở nhà ga, và về đến nhà lúc nửa đêm.",
	"ru": "Вчера Анна долго ждала поезд из Москвы, который застрял в снегу под Тверью, и вернулась домой ночью.",
	"el": "Χθες περιμέναμε πολλή ώρα το τρένο, που είχε κολλήσει στο χιόνι.",
	"he": "אתמול חיכינו זמן רב לרכבת, שנתקעה בשלג בדרך לעיר.",
	"ar": "انتظرنا القطار طويلا أمس، وعدنا إلى البيت في الليل.",
	"hi": "कल हमने बहुत देर तक रेलगाड़ी का इंतज़ार किया और रात को घर लौटे।",
	"th": "เมื่อวานเรารอรถไฟนานมาก และกลับถึงบ้านตอนดึก",
	"zh": "昨天我们在车站等了很久，火车被大雪困住了，半夜才回到家里。",
	"ja": "昨日は駅で長い間列車を待ち、夜遅くにやっと家へ帰りました。",
	"ko": "어제 우리는 역에서 기차를 오래 기다렸고 밤늦게 집에 돌아왔다.",
	"en": "“It’s late,” she said — and the train didn’t come 😀.",
}

// misread decodes the bytes of text with page, as a browser does.
func misread(page *charmap.Charmap, text string) (garbled string, isLossless bool) {
	var result strings.Builder
	isLossless = true
	for _, c := range []byte(text) {
		r := page.DecodeByte(c)
		if r == utf8.RuneError && c < 0xA0 {
			r = rune(c)
		}
		isLossless = isLossless && r != utf8.RuneError
		result.WriteRune(r)
	}
	return result.String(), isLossless
}

func TestUTF8ReadAsSingleByte(t *testing.T) {
	var repairer Repairer
	var detector Detector
	for language, original := range samples {
		for _, page := range codePages {
			garbled, isLossless := misread(page, original)
			// These differ from a more common code page in a few letters, which a short text cannot decide.
			isDecidable := page != charmap.ISO8859_7 && page != charmap.ISO8859_13 && page != charmap.ISO8859_15
			if actual := string(repairer.Repair([]byte(garbled))); isLossless && isDecidable && actual != original {
				t.Errorf("%s as %s: Repair(%q) = %q", language, page, garbled, actual)
			}
			if isLossless && detector.Count([]byte(garbled), "") < 2 {
				t.Errorf("%s as %s: %q is not detected", language, page, garbled)
			}
		}
		once, _ := misread(charmap.Windows1252, original)
		twice, _ := misread(charmap.Windows1252, once)
		mixed := original + "\n" + once + "\n" + original
		for garbled, expected := range map[string]string{twice: original, mixed: original + "\n" + original + "\n" + original} {
			if actual := string(repairer.Repair([]byte(garbled))); actual != expected {
				t.Errorf("Repair(%q) = %q", garbled, actual)
			}
		}
	}
	if actual := string(repairer.Repair([]byte("Zoë’s café isnâ€™t a cafÃ©"))); actual != "Zoë’s café isn’t a café" {
		t.Errorf("single words: actual %q", actual)
	}
}

func TestOtherMisreadingsAreDetected(t *testing.T) {
	var detector Detector
	for _, c := range []struct {
		language        string
		written, readAs encoding.Encoding
	}{
		{language: "sl", written: charmap.Windows1250, readAs: charmap.Windows1252},
		{language: "pl", written: charmap.ISO8859_2, readAs: charmap.Windows1252},
		{language: "tr", written: charmap.Windows1254, readAs: charmap.Windows1252},
		{language: "lt", written: charmap.Windows1257, readAs: charmap.Windows1252},
		{language: "fr", written: charmap.Windows1252, readAs: charmap.Windows1250},
		{language: "de", written: charmap.Windows1252, readAs: charmap.Windows1251},
		{language: "ru", written: charmap.Windows1251, readAs: charmap.Windows1252},
		{language: "ru", written: charmap.Windows1251, readAs: charmap.KOI8R},
		{language: "el", written: charmap.Windows1253, readAs: charmap.Windows1252},
		{language: "he", written: charmap.Windows1255, readAs: charmap.Windows1252},
		{language: "zh", written: simplifiedchinese.GBK, readAs: charmap.Windows1252},
		{language: "zh", written: encoding.Nop, readAs: simplifiedchinese.GBK},
		{language: "ja", written: encoding.Nop, readAs: japanese.ShiftJIS},
		{language: "ru", written: encoding.Nop, readAs: simplifiedchinese.GBK},
		{language: "sl", written: encoding.Nop, readAs: simplifiedchinese.GBK},
	} {
		encoded, err := c.written.NewEncoder().String(strings.Repeat(samples[c.language]+" ", 3))
		if err != nil {
			t.Fatal(err)
		}
		garbled, _ := c.readAs.NewDecoder().String(encoded)
		if detector.Count([]byte(garbled), c.language) < 3 {
			t.Errorf("%s: %q is not detected", c.language, garbled)
		}
	}
}

func TestLossyTIS620IsDetected(t *testing.T) {
	var detector Detector
	for _, language := range []string{"ko", "zh"} {
		garbled, _ := charmap.Windows874.NewDecoder().String(samples[language])
		garbled = strings.Map(func(r rune) rune {
			if r >= 0x80 && !unicode.Is(unicode.Thai, r) {
				return -1
			}
			return r
		}, garbled)
		if detector.Count([]byte(garbled), "th") < 3 {
			t.Errorf("%s: %q is not detected", language, garbled)
		}
	}
}

func TestCorrectTextIsUnchanged(t *testing.T) {
	var repairer Repairer
	var detector Detector
	texts := map[string]string{
		"NESTLÉ® and the CAFÉ’S menu": "en", "“A IRMÃ” e «AMANHÃ»": "pt", "un café\u00A0» l’été, «École": "fr",
		"Ні. Ві знаєте? Ні, Ві.": "uk", "ÚŽASNÝ VÝŠKOVÝ": "cs", "2√π ≈π": "en", "┌─┐\n│a│\n─┘": "en", "„Gruß“ ‚Äpfel": "",
		"Včeraj smo jedli crème, chèvre in pèche.": "sl", "hääyöaie pääääni jäääär": "fi", "位置\n为什么\n学校": "zh",
	}
	for language, sample := range samples {
		texts[sample] = language
		texts[strings.ToUpper(sample)] = language
	}
	for text, language := range texts {
		if actual := string(repairer.Repair([]byte(text))); actual != text {
			t.Errorf("Repair(%q) = %q", text, actual)
		}
		if count := detector.Count([]byte(text), language); count > 0 {
			t.Errorf("Count(%q) = %d, expected 0", text, count)
		}
	}
}

func TestAppendUnescaped(t *testing.T) {
	for input, expected := range map[string]string{
		"caf&eacute; &#269;&#x161; &amp;amp;quot; R&amp;D &lt;3": `café čš " R&D <3`,
		"?a=1&copy=2; AT&T; &notanentity; &#0; &#1; &":           "",
		"<b>&eacute;</b>\na &lt; b &amp; &eacute;":               "<b>&eacute;</b>\na &lt; b &amp; é",
		"Write `&amp;` &mdash;\n```\n&lt;\n```\n&gt;":            "Write `&amp;` —\n```\n&lt;\n```\n>",
	} {
		if expected == "" {
			expected = input
		}
		if actual := string(AppendUnescaped(nil, []byte(input))); actual != expected {
			t.Errorf("AppendUnescaped(%q) = %q, expected %q", input, actual, expected)
		}
	}
}

func FuzzRepair(f *testing.F) {
	for _, sample := range samples {
		garbled, _ := misread(charmap.Windows1252, sample)
		f.Add(garbled + "\n&amp;" + sample)
	}
	var repairer Repairer
	var detector Detector
	f.Fuzz(func(t *testing.T, text string) {
		detector.Count([]byte(text), "pl")
		if repaired := repairer.Repair(AppendUnescaped(nil, []byte(text))); utf8.ValidString(text) && !utf8.Valid(repaired) {
			t.Errorf("Repair(%q) = %q, which is not UTF-8", text, repaired)
		}
	})
}
