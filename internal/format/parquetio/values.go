package parquetio

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"jsieve/internal/jsonl"
)

// formatter appends a value of a valueList as JSON. It may be called concurrently.
type formatter func(dst, value []byte) []byte

const (
	secondsPerDay   = 24 * 60 * 60
	localTimeLayout = `"2006-01-02T15:04:05.999999999"`
)

func newFormatter(column *schemaNode) formatter {
	switch logical := column.getLogicalType().(type) {
	case *format.StringType, *format.EnumType:
		return jsonl.AppendString[[]byte]
	case *format.JsonType:
		return appendJSON
	case *format.NullType:
		return func(dst, _ []byte) []byte { return append(dst, "null"...) }
	case *format.UUIDType:
		return func(dst, b []byte) []byte {
			return fmt.Appendf(dst, `"%x-%x-%x-%x-%x"`, b[:4], b[4:6], b[6:8], b[8:10], b[10:])
		}
	case *format.DateType:
		return func(dst, value []byte) []byte {
			return time.Unix(decodeSigned(value)*secondsPerDay, 0).UTC().AppendFormat(dst, `"2006-01-02"`)
		}
	case *format.TimeType:
		return newTimeFormatter(logical.Unit, `"15:04:05.999999999"`)
	case *format.TimestampType:
		if logical.IsAdjustedToUTC {
			return newTimeFormatter(logical.Unit, `"`+time.RFC3339Nano+`"`)
		}
		return newTimeFormatter(logical.Unit, localTimeLayout)
	case *format.DecimalType:
		return newDecimalFormatter(int(logical.Scale), column.Type.V)
	case *format.Float16Type:
		return appendFloat16
	case *format.IntType:
		if !logical.IsSigned {
			return func(dst, value []byte) []byte { return strconv.AppendUint(dst, decodeUnsigned(value), 10) }
		}
	}
	if column.ConvertedType.Valid && column.ConvertedType.V == deprecated.Interval {
		return appendInterval
	}
	return newPhysicalFormatter(column.Type.V)
}

func newPhysicalFormatter(kind format.Type) formatter {
	switch kind {
	case format.Boolean:
		return func(dst, value []byte) []byte { return strconv.AppendBool(dst, value[0] != 0) }
	case format.Int32, format.Int64:
		return func(dst, value []byte) []byte { return strconv.AppendInt(dst, decodeSigned(value), 10) }
	case format.Float:
		return func(dst, value []byte) []byte {
			return appendFloat(dst, float64(math.Float32frombits(binary.LittleEndian.Uint32(value))), 32)
		}
	case format.Double:
		return func(dst, value []byte) []byte {
			return appendFloat(dst, math.Float64frombits(binary.LittleEndian.Uint64(value)), 64)
		}
	case format.Int96:
		return appendInt96Timestamp
	}
	return appendBytes
}

// decodeSigned reads an integer of 4 or 8 bytes.
func decodeSigned(value []byte) int64 {
	if len(value) == 4 {
		return int64(int32(binary.LittleEndian.Uint32(value)))
	}
	return int64(binary.LittleEndian.Uint64(value))
}

func decodeUnsigned(value []byte) uint64 {
	if len(value) == 4 {
		return uint64(binary.LittleEndian.Uint32(value))
	}
	return binary.LittleEndian.Uint64(value)
}

// appendInterval writes months, days and milliseconds as an ISO 8601 duration.
func appendInterval(dst, value []byte) []byte {
	milliseconds := decodeUnsigned(value[8:12])
	return fmt.Appendf(dst, `"P%dM%dDT%d.%03dS"`, decodeUnsigned(value[:4]), decodeUnsigned(value[4:8]), milliseconds/1000, milliseconds%1000)
}

// appendInt96Timestamp writes a timestamp of Spark or Impala: nanoseconds, then a Julian day.
func appendInt96Timestamp(dst, value []byte) []byte {
	const julianEpoch = 2440588
	seconds := (decodeSigned(value[8:]) - julianEpoch) * secondsPerDay
	return time.Unix(seconds, decodeSigned(value[:8])).UTC().AppendFormat(dst, localTimeLayout)
}

// appendBytes writes UTF-8 as a string, as older writers store text as plain
// bytes. Other bytes become an object, so they are never mistaken for a text.
func appendBytes(dst, value []byte) []byte {
	if jsonl.CheckUTF8(value) == nil {
		return jsonl.AppendString(dst, value)
	}
	return append(base64.StdEncoding.AppendEncode(append(dst, `{"base64":"`...), value), `"}`...)
}

// appendFloat writes an integral value with a fraction, so that a column's type survives a round trip.
func appendFloat(dst []byte, f float64, bitSize int) []byte {
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(dst, "null"...)
	case magnitude >= 1e16 || magnitude < 1e-4 && magnitude > 0:
		return strconv.AppendFloat(dst, f, 'e', -1, bitSize)
	case f == math.Trunc(f):
		return strconv.AppendFloat(dst, f, 'f', 1, bitSize)
	}
	return strconv.AppendFloat(dst, f, 'f', -1, bitSize)
}

func appendFloat16(dst, value []byte) []byte {
	bits := binary.LittleEndian.Uint16(value)
	exponent := int(bits >> 10 & 31)
	fraction := float64(bits & 1023)
	f := math.Ldexp(1024+fraction, exponent-25)
	switch exponent {
	case 0:
		f = math.Ldexp(fraction, -24)
	case 31:
		f = math.NaN()
	}
	if bits>>15 == 1 {
		f = -f
	}
	return appendFloat(dst, f, 64)
}

func newTimeFormatter(unit format.TimeUnit, layout string) formatter {
	perSecond := int64(1e9)
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		perSecond = 1e3
	case *format.MicroSeconds:
		perSecond = 1e6
	}
	return func(dst, value []byte) []byte {
		n := decodeSigned(value)
		return time.Unix(n/perSecond, n%perSecond*(1e9/perSecond)).UTC().AppendFormat(dst, layout)
	}
}

// newDecimalFormatter writes every digit; a float would round them.
func newDecimalFormatter(scale int, kind format.Type) formatter {
	return func(dst, value []byte) []byte {
		var buffer [48]byte
		if kind == format.Int32 || kind == format.Int64 {
			return appendScaled(dst, strconv.AppendInt(buffer[:0], decodeSigned(value), 10), scale)
		}
		n := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 { // big-endian two's complement
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		return appendScaled(dst, n.Append(buffer[:0], 10), scale)
	}
}

// appendScaled appends a decimal integer divided by ten to the power of scale.
func appendScaled(dst, integer []byte, scale int) []byte {
	digits, isNegative := bytes.CutPrefix(integer, []byte{'-'})
	if isNegative {
		dst = append(dst, '-')
	}
	pointIndex := len(digits) - scale
	switch {
	case scale == 0:
		return append(dst, digits...)
	case scale < 0 || pointIndex < -100:
		return strconv.AppendInt(append(append(dst, digits...), 'e'), int64(-scale), 10)
	case pointIndex > 0:
		return append(append(append(dst, digits[:pointIndex]...), '.'), digits[pointIndex:]...)
	}
	dst = append(dst, "0."...)
	for range -pointIndex {
		dst = append(dst, '0')
	}
	return append(dst, digits...)
}

// appendJSON writes a JSON column's value as it is, or as a string if it is not valid JSON.
func appendJSON(dst, value []byte) []byte {
	if json.Valid(value) {
		return jsonl.AppendStandard(dst, bytes.TrimSpace(value))
	}
	return jsonl.AppendString(dst, value)
}
