package record

import (
	"maps"
	"slices"

	"jsieve/internal/jsonl"
)

// segmentJoiner joins the segments of records that a writer has split. The first
// segment has the record's header. The others are continuation records that
// name it as their origin, and the last of them states the total length.
type segmentJoiner struct {
	byOriginID map[string]*segmentedRecord
	totalBytes int
}

type segmentedRecord struct {
	data         []byte // the first header, and the blocks so far
	headerLength int
	segmentCount int64
}

// add takes one segment, header included, and returns the entire record after its last.
func (j *segmentJoiner) add(header *warcHeader, segment []byte, headerLength int, options *Options) (joined *segmentedRecord, _ error) {
	if j.totalBytes+len(segment) > options.MaxBytes {
		return nil, options.newTooLargeError()
	}
	originID := string(header.segmentOriginID)
	record := j.byOriginID[originID]
	number := parseLength(header.segmentNumber)
	switch {
	case !header.isType(warcContinuation):
		originID = string(header.recordID)
		if j.byOriginID[originID] != nil {
			return nil, jsonl.Badf("two segmented WARC records have the id %s", originID)
		}
		if j.byOriginID == nil {
			j.byOriginID = map[string]*segmentedRecord{}
		}
		record = &segmentedRecord{headerLength: headerLength}
		j.byOriginID[originID] = record
	case record == nil || number != record.segmentCount+1:
		return nil, jsonl.Badf("segment %s of the WARC record %s lacks its earlier segments; %s", header.segmentNumber, originID, segmentHint)
	default:
		segment = segment[headerLength:]
	}
	record.data = append(record.data, segment...)
	record.segmentCount++
	j.totalBytes += len(segment)
	if len(header.segmentTotalLength) == 0 {
		return nil, nil
	}
	if length := len(record.data) - record.headerLength; int64(length) != parseLength(header.segmentTotalLength) {
		return nil, jsonl.Badf("the segments of the WARC record %s have %d bytes, expected %s", originID, length, header.segmentTotalLength)
	}
	j.remove(originID)
	return record, nil
}

const segmentHint = "if they are in another file, join the files with cat"

func (j *segmentJoiner) remove(originID string) {
	j.totalBytes -= len(j.byOriginID[originID].data)
	delete(j.byOriginID, originID)
}

// takeIncomplete returns the records that still lack segments as a part of bad records, or nil.
func (j *segmentJoiner) takeIncomplete(options *Options) *warcPart {
	if len(j.byOriginID) == 0 {
		return nil
	}
	part := &warcPart{options: options}
	for _, originID := range slices.Sorted(maps.Keys(j.byOriginID)) {
		part.frames = append(part.frames, warcFrame{
			block: j.byOriginID[originID].data,
			err:   jsonl.Badf("the WARC record %s lacks its last segments; %s", originID, segmentHint),
		})
		j.remove(originID)
	}
	return part
}
