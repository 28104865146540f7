package dom

// Tag is the type of a node. Element names that are not listed here are hashed
// into the values from firstUnknown up.
type Tag uint8

// The root of a tree, a text node, and the elements that have rules of their own.
// The model hashes these values, so it must be retrained when one changes.
const (
	Root Tag = iota
	Text
	Address
	Article
	Aside
	Details
	Dialog
	Fieldset
	Figcaption
	Figure
	Footer
	Form
	Header
	Hgroup
	Legend
	Main
	Nav
	Search
	Section
	Summary
	Blockquote
	Center
	Dd
	Div
	Dl
	Dt
	H1
	H2
	H3
	H4
	H5
	H6
	Li
	Listing
	Menu
	Ol
	P
	Pre
	Ul
	Dir
	Hr
	Plaintext
	Xmp
	Table
	Caption
	Td
	Th
	Tbody
	Tfoot
	Thead
	Tr
	Applet
	Marquee
	Object
	Template
	ForeignObject
	Button
	Noscript
	Select
	Script
	Style
	Textarea
	Title
	Iframe
	Noembed
	Noframes
	Br
	Img
	Embed
	Input
	Image
	Area
	Base
	Basefont
	Bgsound
	Col
	Frame
	Keygen
	Link
	Meta
	Param
	Source
	Track
	Wbr
	Body
	Head
	Html
	Colgroup
	Frameset
	B
	Big
	Code
	Em
	I
	Nobr
	Ruby
	S
	Small
	SpanElement
	Strike
	Strong
	Sub
	Sup
	Tt
	U
	Var
	A
	Abbr
	Audio
	Canvas
	Cite
	Datalist
	Del
	Font
	Ins
	Kbd
	Label
	Mark
	Option
	Picture
	Q
	Rp
	Rt
	Samp
	SVG
	Time
	Video
	Math
	Annotation
	AnnotationXML
	Mfenced
	Mfrac
	Mi
	Mn
	Mo
	Mover
	Mphantom
	Mroot
	Mrow
	Mspace
	Msqrt
	Msub
	Msubsup
	Msup
	Mtable
	Mtd
	Mtext
	Mtr
	Munder
	Munderover
	Semantics
	MathJaxContainer
	Desc
	firstUnknown
)

var tagDefinitions = [256]tagDefinition{
	Address:          {name: "address", properties: block | special},
	Article:          {name: "article", properties: block | special},
	Aside:            {name: "aside", properties: block | special},
	Details:          {name: "details", properties: block | special},
	Dialog:           {name: "dialog", properties: block | special},
	Fieldset:         {name: "fieldset", properties: block | special},
	Figcaption:       {name: "figcaption", properties: block | special},
	Figure:           {name: "figure", properties: block | special},
	Footer:           {name: "footer", properties: block | special},
	Form:             {name: "form", properties: block | special},
	Header:           {name: "header", properties: block | special},
	Hgroup:           {name: "hgroup", properties: block | special},
	Legend:           {name: "legend", properties: block | special},
	Main:             {name: "main", properties: block | special},
	Nav:              {name: "nav", properties: block | special},
	Search:           {name: "search", properties: block | special},
	Section:          {name: "section", properties: block | special},
	Summary:          {name: "summary", properties: block | special},
	Blockquote:       {name: "blockquote", properties: block | special | endsForeign},
	Center:           {name: "center", properties: block | special | endsForeign},
	Dd:               {name: "dd", properties: block | special | endsForeign},
	Div:              {name: "div", properties: block | special | endsForeign},
	Dl:               {name: "dl", properties: block | special | endsForeign},
	Dt:               {name: "dt", properties: block | special | endsForeign},
	H1:               {name: "h1", properties: block | special | endsForeign},
	H2:               {name: "h2", properties: block | special | endsForeign},
	H3:               {name: "h3", properties: block | special | endsForeign},
	H4:               {name: "h4", properties: block | special | endsForeign},
	H5:               {name: "h5", properties: block | special | endsForeign},
	H6:               {name: "h6", properties: block | special | endsForeign},
	Li:               {name: "li", properties: block | special | endsForeign},
	Listing:          {name: "listing", properties: block | special | endsForeign},
	Menu:             {name: "menu", properties: block | special | endsForeign},
	Ol:               {name: "ol", properties: block | special | endsForeign},
	P:                {name: "p", properties: block | special | endsForeign},
	Pre:              {name: "pre", properties: block | special | endsForeign},
	Ul:               {name: "ul", properties: block | special | endsForeign},
	Dir:              {name: "dir", properties: block | special},
	Hr:               {name: "hr", properties: block | special | void | endsForeign},
	Plaintext:        {name: "plaintext", properties: block | special | rawText},
	Xmp:              {name: "xmp", properties: block | special | rawText},
	Table:            {name: "table", properties: block | special | scope | tablePart | endsForeign},
	Caption:          {name: "caption", properties: block | special | scope | tablePart},
	Td:               {name: "td", properties: block | special | scope | tablePart},
	Th:               {name: "th", properties: block | special | scope | tablePart},
	Tbody:            {name: "tbody", properties: block | special | tablePart},
	Tfoot:            {name: "tfoot", properties: block | special | tablePart},
	Thead:            {name: "thead", properties: block | special | tablePart},
	Tr:               {name: "tr", properties: block | special | tablePart},
	Applet:           {name: "applet", properties: special | scope},
	Marquee:          {name: "marquee", properties: special | scope},
	Object:           {name: "object", properties: special | scope},
	Template:         {name: "template", properties: special | scope},
	ForeignObject:    {name: "foreignobject", properties: special | scope},
	Button:           {name: "button", properties: special},
	Noscript:         {name: "noscript", properties: special},
	Select:           {name: "select", properties: special},
	Script:           {name: "script", properties: rawText},
	Style:            {name: "style", properties: rawText},
	Textarea:         {name: "textarea", properties: rawText},
	Title:            {name: "title", properties: rawText},
	Iframe:           {name: "iframe", properties: rawText},
	Noembed:          {name: "noembed", properties: rawText},
	Noframes:         {name: "noframes", properties: rawText},
	Br:               {name: "br", properties: void | endsForeign},
	Img:              {name: "img", properties: void | endsForeign},
	Embed:            {name: "embed", properties: void | endsForeign},
	Input:            {name: "input", properties: void},
	Image:            {name: "image", properties: void},
	Area:             {name: "area", properties: void | ignored},
	Base:             {name: "base", properties: void | ignored},
	Basefont:         {name: "basefont", properties: void | ignored},
	Bgsound:          {name: "bgsound", properties: void | ignored},
	Col:              {name: "col", properties: void | ignored},
	Frame:            {name: "frame", properties: void | ignored},
	Keygen:           {name: "keygen", properties: void | ignored},
	Link:             {name: "link", properties: void | ignored},
	Meta:             {name: "meta", properties: void | ignored},
	Param:            {name: "param", properties: void | ignored},
	Source:           {name: "source", properties: void | ignored},
	Track:            {name: "track", properties: void | ignored},
	Wbr:              {name: "wbr", properties: void | ignored},
	Body:             {name: "body", properties: ignored},
	Head:             {name: "head", properties: ignored},
	Html:             {name: "html", properties: ignored},
	Colgroup:         {name: "colgroup", properties: ignored},
	Frameset:         {name: "frameset", properties: ignored},
	B:                {name: "b", properties: endsForeign},
	Big:              {name: "big", properties: endsForeign},
	Code:             {name: "code", properties: endsForeign},
	Em:               {name: "em", properties: endsForeign},
	I:                {name: "i", properties: endsForeign},
	Nobr:             {name: "nobr", properties: endsForeign},
	Ruby:             {name: "ruby", properties: endsForeign},
	S:                {name: "s", properties: endsForeign},
	Small:            {name: "small", properties: endsForeign},
	SpanElement:      {name: "span", properties: endsForeign},
	Strike:           {name: "strike", properties: endsForeign},
	Strong:           {name: "strong", properties: endsForeign},
	Sub:              {name: "sub", properties: endsForeign},
	Sup:              {name: "sup", properties: endsForeign},
	Tt:               {name: "tt", properties: endsForeign},
	U:                {name: "u", properties: endsForeign},
	Var:              {name: "var", properties: endsForeign},
	A:                {name: "a"},
	Abbr:             {name: "abbr"},
	Audio:            {name: "audio"},
	Canvas:           {name: "canvas"},
	Cite:             {name: "cite"},
	Datalist:         {name: "datalist"},
	Del:              {name: "del"},
	Font:             {name: "font"},
	Ins:              {name: "ins"},
	Kbd:              {name: "kbd"},
	Label:            {name: "label"},
	Mark:             {name: "mark"},
	Option:           {name: "option"},
	Picture:          {name: "picture"},
	Q:                {name: "q"},
	Rp:               {name: "rp"},
	Rt:               {name: "rt"},
	Samp:             {name: "samp"},
	SVG:              {name: "svg"},
	Time:             {name: "time"},
	Video:            {name: "video"},
	Math:             {name: "math"},
	Annotation:       {name: "annotation"},
	AnnotationXML:    {name: "annotation-xml"},
	Mfenced:          {name: "mfenced"},
	Mfrac:            {name: "mfrac"},
	Mi:               {name: "mi"},
	Mn:               {name: "mn"},
	Mo:               {name: "mo"},
	Mover:            {name: "mover"},
	Mphantom:         {name: "mphantom"},
	Mroot:            {name: "mroot"},
	Mrow:             {name: "mrow"},
	Mspace:           {name: "mspace"},
	Msqrt:            {name: "msqrt"},
	Msub:             {name: "msub"},
	Msubsup:          {name: "msubsup"},
	Msup:             {name: "msup"},
	Mtable:           {name: "mtable"},
	Mtd:              {name: "mtd"},
	Mtext:            {name: "mtext"},
	Mtr:              {name: "mtr"},
	Munder:           {name: "munder"},
	Munderover:       {name: "munderover"},
	Semantics:        {name: "semantics"},
	Desc:             {name: "desc", properties: special | scope},
	MathJaxContainer: {name: "mjx-container"},
}
