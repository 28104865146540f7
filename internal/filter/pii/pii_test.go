package pii

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
	"uuid"
)

var maskCases = []struct{ text, expected string }{
	{"Pisz: Jan.Kowalski+x@Poczta.Example.PL.", "Pisz: [EMAIL]."},
	{"<żaneta_1@łódź.example>, 'o'neil@example.com'", "<[EMAIL]>, '[EMAIL]'"},
	{"jan.n [at] example [dot] com, ana(afna)example.si, o(małpa)x(kropka)pl", "[EMAIL], [EMAIL], [EMAIL]"},
	{"example.pl/?do=jan.k%40example.org&x=1 ana&#64;example.si o%40163.com", "example.pl/?do=[EMAIL]&x=1 [EMAIL] [EMAIL]"},
	{"ana\u200b@example.org, \u202aeva.ko\u00advac@exam\u00adple.\u200borg\u202c.", "[EMAIL], \u202a[EMAIL]\u202c."},
	{"+386\u200e 41\u200e 123\u200e 456; 4111-\u200b1111-\u200b1111-\u200b1111 pi\u00adše", "[PHONE]; [CARD] pi\u00adše"},
	{"/list/%3C20240101120000.GA77@example.org%3E?to=%3Cana.novak1990@example.org%3E", "/list/%3C20240101120000.GA77@example.org%3E?to=[EMAIL]%3E"},
	{"Message-ID: <5f3a9c.88123456.b@example.org>\nFrom: <ana.novak.19900101@example.org>", "Message-ID: <5f3a9c.88123456.b@example.org>\nFrom: <[EMAIL]>"},
	{"more...ana@example.si", "more...[EMAIL]"},
	{"写信给ana@example.com谢谢", "写信给[EMAIL]谢谢"},
	{"44051401359@example.com", "[EMAIL]"},
	{"tel. 601 234 567, 602-345-678 lub 22 123 45 67.", "tel. [PHONE], [PHONE] lub [PHONE]."},
	{"TEL./FAX: (0-22) 123 45 67", "TEL./FAX: [PHONE]"},
	{"Telefon kontaktowy:\n601\u00a0234\u00a0567", "Telefon kontaktowy:\n[PHONE]"},
	{"Pokličite na številko 041/123-456!", "Pokličite na številko [PHONE]!"},
	{"Call us at (555) 010-4477 today", "Call us at [PHONE] today"},
	{"Ana, +386 (0)41 123 456", "Ana, [PHONE]"},
	{"Ask Jo, (415) 555-0132, or Al, 1-800-555-0199.", "Ask Jo, [PHONE], or Al, [PHONE]."},
	{"Prodam kolo, 041 123 456. Mojca (01/478-12-34)", "Prodam kolo, [PHONE]. Mojca ([PHONE])"},
	{"Sprzedam rower, 601-234-567. Kosztował 601 234 567, część 101-234-567", "Sprzedam rower, [PHONE]. Kosztował 601 234 567, część 101-234-567"},
	{"Salem, OR 97301 (503) 555-0142; Trg 5\n041 123 456", "Salem, OR 97301 [PHONE]; Trg 5\n[PHONE]"},
	{"Contact Jim Brown on 9123 4567", "Contact Jim Brown on [PHONE]"},
	{"Zapisy: 601 234 567; ☎️ 602 345 678; Тел.: 123-45-67; Móvil 655 443 322", "Zapisy: [PHONE]; ☎️ [PHONE]; Тел.: [PHONE]; Móvil [PHONE]"},
	{"jan.k @ example.pl, ola7 @ example.pl, ewa{at}example.pl", "[EMAIL], [EMAIL], [EMAIL]"},
	{"PESEL 440514 01359", "PESEL [PESEL]"},
	{"zam. Wólka Mała 17, 23-400 Biłgoraj", "zam. [ADDRESS]"},
	{"s prebivališčem Trubarjeva 23, Celje", "s prebivališčem [ADDRESS], Celje"},
	{"I live at 7 Elm Road.", "I live at [ADDRESS]."},
	{"tel601234567", "tel[PHONE]"},
	{"Jan, 44051401359, i PESEL-02270803624.", "Jan, [PESEL], i PESEL-[PESEL]."},
	{"zamieszkały w Warszawie przy ul. Jana Pawła II 12 m. 5, zeznał", "zamieszkały w [ADDRESS], zeznał"},
	{"zam. 00-950 Warszawa, ul. Długa 5/7", "zam. [ADDRESS]"},
	{"Adres zamieszkania: Nowa Wieś 12a, 05-870 Błonie.", "Adres zamieszkania: [ADDRESS]."},
	{"Adres domowy: ul. 3 Maja 4", "Adres domowy: [ADDRESS]"},
	{"list na ul. Polną 3 m. 12 doszedł", "list na [ADDRESS] doszedł"},
	{"stanujoča na Tržaški cesti 12, 1000 Ljubljana, je", "stanujoča na [ADDRESS], je"},
	{"Home address: 12 Elm Street.", "Home address: [ADDRESS]."},
	{"write to 350 5th Avenue, Apt 4B now", "write to [ADDRESS] now"},
	{"EMŠO 0101006500006", "EMŠO [EMSO]"},
	{"SI56 1910 0000 0123 438 BIC", "[IBAN] BIC"},
	{"GB82WEST12345698765432, 61 1090 1014 0000 0712 1981 2874", "[IBAN], [IBAN]"},
	{"4111 1111 1111 1111 12/29, 3782-822463-10005, 5555555555554444", "[CARD] 12/29, [CARD], [CARD]"},
	{"from 192.0.2.17:8080.", "from [IP]:8080."},
	{"2001:db8::8a2e:370:7334. [2001:DB8::1]:80 fe80::1 ::ffff:192.0.2.1", "[IP]. [[IP]]:80 [IP] [IP]"},
	{"Tel: ０３－５５５０－１２３４、mori.kenta＠example.jp です", "Tel: [PHONE]、[EMAIL] です"},
	{"电话：１３８００１３８０００。هاتف: ٠٥٠١٢٣٤٥٦٧ फोन ९८७६५४३२१० โทร ๐๘๑๒๓๔๕๖๗๘", "电话：[PHONE]。هاتف: [PHONE] फोन [PHONE] โทร [PHONE]"},
	{"Front desk415-555-0142Email us; recepcija041 123 456; hotel+44 20 7946 0958", "Front desk[PHONE]Email us; recepcija[PHONE]; hotel[PHONE]"},
	{"You can reach the night porter on 2946 0958. Or 7946 0111 (mobile)", "You can reach the night porter on [PHONE]. Or [PHONE] (mobile)"},
	{"Ana, 00386 41 123 456", "Ana, [PHONE]"},
	{"Invoice queries, tel. 041 123 456", "Invoice queries, tel. [PHONE]"},
	{"ana@example.com.The end, li@163.com, eva@gmail.con, JO@EXAMPLE.ORG", "[EMAIL].The end, [EMAIL], [EMAIL], [EMAIL]"},
	{`{"a":"x\n44051401359 ana\u0040example.si"`, `{"a":"x\n[PESEL] [EMAIL]"`},
	{"de89-3704-0044-0532-0130-00, gb82 west 1234 5698 7654 32 and SI56 19100-0000123438", "[IBAN], [IBAN] and [IBAN]"},
	{"PL 61 1090 1014 0000 0712 1981 2874", "[IBAN]"},
	{"4222222222222, 4222 222 222 222, 378282246310005, 3782 8224 6310 005, 213100000000001", "[CARD], [CARD], [CARD], [CARD], [CARD]"},
	{"4111 1111 1111 1111 123; my card is 060400000000", "[CARD] 123; my card is [CARD]"},
	{"Ask our Account Managers at (800) 555-0142", "Ask our Account Managers at [PHONE]"},
	{"DNS 8.8.8.8", "DNS [IP]"},
	{"IP:2001:0db8:0000:0000:0000:ff00:0042:8329", "IP:[IP]"},
}

var negativeCases = []string{
	"", "@", "logo%402x.png", "50%40 off", "look (at) this. Then [at] home", "@ana said 5@3.50 to root@localhost about logo@2x.png",
	"601 234 567 mieszkańców", "hotel 1234567", "tel. 112", "telefon 1876-1900", "call 2019-01-31", "+52.2296756123",
	"+411.958 –636.904 +71.659", "(Text) 74121000090331", "Montemerlo et al. 20120123672",
	"1 000 000 000 zł", "ISBN 0-306-40615-2", "01-02-2019 10:30", "01/02/2019 12", "Boston 02134-1234", "konto 1090 0712 198 287",
	"find us @ example.com", "440514 01359", "stan Nowy Jork 12, Teksas 15", "Live at 229 Portland Street", "informacje 1 200 000 osób",
	"odločitev št. 018-179/2014", "Klasa: 021-05/17-02/16", "usługi telefoniczne 1.100.000 zł",
	"44051401358", "44053201353", "144051401359", "0.44051401359", "example.com/p/44051401359",
	"Kancelaria Sejmu, ul. Wiejska 4/6/8, 00-902 Warszawa", "He lived at 221B Baker Street.",
	"zamieszkały w Polsce 12 lat", "Dz. U. z 2019 r. poz. 1234, art. 5 ust. 2 pkt 3",
	"0101006500007", "SI56 1910 0000 0123 439", "4111 1111 1111 1112", "1990 1991 1992 1993",
	"NIP: 060-270-26-31", "order no. 415-555-0142", "part XQ415-555-0142", "we reach 12 345 678 people", "she called in 1914-1918",
	"example.com/calling/841887013888", "hero@2x.avif", "clip@1.5x.mov", "precision@5.The other", "recall@10.In all", "pass@k.We", "lodash@4.17.21.tgz", "060400000000",
	"1.2.3.4", "version 10.2.0.1", "10.2.3.4.5", "192.0.2.256", "12:30:45 std::vector x[1::2] 00:1a:2b:3c:4d:5e",
}

func TestMask(t *testing.T) {
	for _, c := range maskCases {
		if actual := string(Mask([]byte(c.text))); actual != c.expected {
			t.Errorf("Mask(%q) = %q, expected %q", c.text, actual, c.expected)
		}
	}
	for _, text := range negativeCases {
		if actual := string(Mask([]byte(text))); actual != text {
			t.Errorf("false positive: %q became %q", text, actual)
		}
	}
}

func TestRandomHexadecimalIDsDoNotMatch(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for range 100_000 {
		var id uuid.UUID
		_, _ = random.Read(id[:]) // never fails
		text := fmt.Sprintf("%s, %s, be%02df%s", id, strings.ToUpper(id.String()), id[0]%100, hex.EncodeToString(id[1:])[:11])
		if actual := string(Mask([]byte(text))); actual != text {
			t.Fatalf("false positive: %q became %q", text, actual)
		}
	}
}

func TestMatchesNextToUUIDAreKept(t *testing.T) {
	const id = "bfcead02-8207-4313-a652-9e17157472ac"
	text := "BE68 5390 0754 7034 " + id + " tel. 601 234 567, " + id + "@example.org"
	if actual, expected := string(Mask([]byte(text))), "[IBAN] "+id+" tel. [PHONE], [EMAIL]"; actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestOnlyChosenKinds(t *testing.T) {
	text := []byte("a@example.com 192.0.2.17 44051401359")
	if actual := string(AppendMasked(nil, text, Find(nil, text, IP|PESEL))); actual != "a@example.com [IP] [PESEL]" {
		t.Error(actual)
	}
}

func TestPublicIPExcludesPrivateAddresses(t *testing.T) {
	text := []byte("93.184.216.34 192.168.1.10 127.0.0.1 fe80::1 2606:4700::1111")
	expected := "[IP] 192.168.1.10 127.0.0.1 fe80::1 [IP]"
	if actual := string(AppendMasked(nil, text, Find(nil, text, PublicIP))); actual != expected {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestDigitValueInEveryScript(t *testing.T) {
	for _, span := range unicode.Nd.R16 {
		for r := rune(span.Lo); r <= rune(span.Hi); r++ {
			if actual, expected := getDigitValue(r), int(r-rune(span.Lo))%10; actual != expected {
				t.Errorf("digitValue(%U) = %d, expected %d", r, actual, expected)
			}
		}
	}
}

func TestNextTriggerFindsEveryByteAtEveryOffset(t *testing.T) {
	for c := range 256 {
		for offset := range 19 {
			text := bytes.Repeat([]byte{0xb5}, 19)
			text[offset] = byte(c)
			expected := len(text)
			if isTrigger(byte(c)) {
				expected = offset
			}
			if actual := findNextTrigger(text, 0); actual != expected {
				t.Fatalf("byte %#x at %d: actual %d", c, offset, actual)
			}
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, c := range maskCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		end := 0
		for _, m := range Find(nil, []byte(text), All) {
			if m.Start < end || m.End <= m.Start || m.End > len(text) {
				t.Fatalf("match %+v after %d", m, end)
			}
			end = m.End
		}
		if utf8.ValidString(text) && !utf8.Valid(Mask([]byte(text))) {
			t.Fatal("a character was cut")
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"prose":   "W 1920 roku miasto liczyło 12 tysięcy mieszkańców, a jego rynek należał do największych w kraju. ",
		"numbers": "1 ", "colons": "a:", "ats": "a.b@", "streets": "Aa 1 ",
	} {
		text := []byte(strings.Repeat(unit, 1<<20/len(unit)))
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Find(nil, text, All)
			}
		})
	}
}
