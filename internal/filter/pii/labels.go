package pii

import (
	"strings"

	"jsieve/internal/text/ascii"
)

// role is the set of things that a word can mean near a number.
type role uint32

const (
	phoneLabel   role = 1 << iota // "tel."
	weakLabel                     // is a phoneLabel before a colon: "info:"
	labelLink                     // may stand between a label and its number
	listLink                      // joins two numbers
	currency                      // makes an amount of the number before it
	idLabel                       // names a national identifier
	otherIDLabel                  // names a number that is not a phone number: "NIP", "invoice"
	phoneContext                  // makes a phone number of grouped digits later in the sentence: "reach"
	phoneSuffix                   // labels the phone number before it: "(mobile)"
	cardLabel                     // names a payment card
	ipLabel                       // names an IP address
	sectionLabel                  // what follows is a version or a section, not an IP address
	residence                     // says that somebody lives at the address that follows
	residenceOf                   // does so when an addressWord stands before it, as in Polish
	addressWord                   // "address"
	addressLink                   // may stand between a residence word and the street
	streetPrefix                  // "ul." before the name
	streetSuffix                  // "cesta" or "Road" after the name
	apartment                     // "m." or "Apt" before the number of an apartment
	unit                          // "lok." or "Suite": part of an address, but as often an office
	home                          // a residence word when an addressWord follows: "home address"

	// These roles apply only in the key of a field.
	phoneKey     // names phone numbers, but is no phoneLabel in a sentence: "contacts"
	ambiguousKey // is a label with another common meaning: "mobile"
	genericKey   // does not change what a value is: "number", "primary"
	unrelatedKey // names a value that is not what the keys above it name: "id", "updated"
)

// roles maps lower-case words to their roles. Most are Polish, Slovene or English.
var roles = func() map[string]role {
	m := map[string]role{}
	for r, words := range map[role]string{
		phoneLabel: `tel telef telefon telefonu telefonem telefony telefonów telefonicznie telefoniczny
			kom komórka komórki komórkę komórkowy komórkowego faks faksu fax faxu zadzwoń zadzwońcie dzwoń
			dzwonić zadzwonić dzwońcie kontakt infolinia telefona telefonska telefonsko telefonski gsm mob mobi
			mobitel mobilni mobilna pokličite pokliči pokličete kličite telephone phone ph mobile cell cellphone
			call text sms whatsapp viber hotline helpline contact calling dial phones telephones landline
			telefoniczna telefonicznego telefoniczne telefonie telefonski telefonske telefonom mobitelu pokličejo
			tél téléphone portable teléfono telefono telèfon telefone telefoon telefoonnummer telefonnummer telefonnr
			telefonszám telefonní telefónne telefonas telefonu tālr tālrunis tlf tfn tlfno telf puh puhelin sími
			rufnummer handy mobil móvil mòbil mobiel mobilny celular cellulare telemóvel
			тел телефон телефона телефону телефоны моб факс τηλ τηλέφωνο κινητό`,
		weakLabel: `t m info informacije informacij informacje informacji prijave rezervacije zapisy rezerwacja
			rezerwacje zgłoszenia zamówienia desk office reception recepcja recepcija sekretariat biuro`,
		labelLink: `nr numer numerem numeru pod na do nas mnie mój to kontaktowy kontaktowego stacjonarny służbowy
			prywatny domowy št štev številka številko številki me je no number us at on is him her home work office
			them toll free direct daytime tej številke številkah numerami numery číslo`,
		listLink: `lub albo i oraz ali in or and`,
		currency: `zł złotych pln eur euro evrov sit tolarjev usd dollars`,
		otherIDLabel: `nip regon krs vat ddv isbn issn ean sku imei doi invoice faktura faktury fv order zamówienie
			zamówienia sygn sygnatura konto konta rachunek rachunku account račun računa davčna matična serial seryjny
			tracking przesyłki patent ssn nsn`,
		phoneContext: `phone phones telephone telephoned phoned cellphone smartphone mobile landline fax call calls called
			calling dial dialed dialled dialing ring rang reach reached voicemail sms texted messages answer answering
			whatsapp telefon telefonu telefonem telefonie telefoniczny telefonicznie zadzwoń zadzwonić dzwonić dzwoń
			oddzwonić komórka komórkę pokličite pokliči dosegljiv dosegljiva anrufen rufen erreichbar erreichen
			appelez appeler joignable llame llamar llámenos chiama chiamare ligue bel bellen звоните позвоните`,
		phoneSuffix: `tel phone telephone mobile cell fax faks office home work gsm`,
		cardLabel: `card cards cc creditcard visa mastercard maestro amex karta karty kartą kartę karcie kartica kartice
			kartico kreditkarte kartennummer carte tarjeta carta cartão карта карты`,
		ipLabel:      `ip ips ipv ipv4 dns host server nameserver ping`,
		idLabel:      `pesel emšo emso`,
		sectionLabel: `v ver version wersja wersji različica verzija pkt punkt art section sekcja točka poglavje`,
		residence: `zam zamieszkały zamieszkała zamieszkałego zamieszkałej zamieszkałemu zamieszkałą zamieszkałym
			zamieszkali zamieszkałych zamieszkania zameldowany zameldowana zameldowanego zameldowanej zameldowaną
			zameldowanym zameldowania mieszkam stan stanujoč stanujoča stanujočega stanujoče stanujočemu stanujoči
			stanujočo stanujem prebivališče prebivališča prebivališčem bivališče bivališčem residing resides domiciled
			resident residence mieszkamy zamieszkuje zamieszkujący zamieszkująca stanuje stanujemo živim bivališča
			wohnhaft residente domiciliado domiciliada`,
		residenceOf: `domowy domowego prywatny`,
		home:        `home residential private my mój domači moj`,
		addressWord: `adres adresem adresu naslov naslovu naslovom address`,
		addressLink: `w we przy na pod im św gen ks dr prof marsz stałe obecnie to v ob pri je sv vas brigade at is in of en`,
		streetPrefix: `ul ulica ulicy al aleja aleje alei alejach os osiedle osiedlu pl plac placu rynek cesta cesti
			ulici trg trgu pot poti`,
		streetSuffix: `ulica ulici cesta cesti trg trgu pot poti nabrežje naselje vas street st avenue ave road rd lane ln
			drive dr boulevard blvd court ct way place terrace close crescent square gardens`,
		apartment: `m mieszkanie mieszkania stanovanje apt apartment flat`,
		unit:      `lok lokal suite unit`,
		phoneKey:  `tels mobiles faxes phonenumber phonenumbers msisdn telefoni telefonos teléfonos telefones contacts kontakty kontakti`,
		ambiguousKey: `mobile mobiles mobil mob mobi cell call calling dial sms whatsapp viber contact contacts kontakt kontakty
			kontakti ph kom portable handy gsm komórka komórki`,
		genericKey: `number numbers no nr num numer numery nummer numero številka številke value values raw formatted e
			national international local list info details primary secondary main other default alt alternate
			home work office business personal private direct domowy służbowy prywatny`,
		unrelatedKey: `id ids uid uuid key hash code at on t ts time timestamp date created updated modified changed verified
			added expires count total views clicks size bytes duration price amount model text`,
	} {
		for w := range strings.FieldsSeq(words) {
			m[w] |= r
		}
	}
	return m
}()

// hasLabel reports whether a word with the role label stands before i, across a few link words
// and a name before them, as in "call Jim Brown at".
func (s *scanner) hasLabel(i int, label role) bool {
	for n := range 5 {
		w := s.findWordBefore(i)
		r := s.getRole(w)
		switch {
		case r&label != 0, n == 0 && label == phoneLabel && r&weakLabel != 0 && s.byteAt(w.end) == ':':
			return true
		case r&labelLink == 0 && (n == 0 || !s.isCapitalized(w)):
			return false
		}
		i = w.start
	}
	return false
}

// maxContextWords is how many words before a number hasLabelNearby reads.
const maxContextWords = 6

// hasLabelNearby reports whether a word with the role label precedes offset i in the same sentence,
// with no other number between them.
func (s *scanner) hasLabelNearby(i int, label role) bool {
	for range maxContextWords {
		w := s.findWordBefore(i)
		if w.end == 0 || ascii.IsDigit(s.text[w.start]) {
			return false
		}
		endsSentence := s.byteAt(w.end) == '.' && w.end-w.start > len("nos") && ascii.IsUpper(s.byteAt(i))
		if endsSentence {
			return false
		}
		if s.getRole(w)&label != 0 {
			return true
		}
		i = w.start
	}
	return false
}
