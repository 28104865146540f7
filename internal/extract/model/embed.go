package model

import (
	_ "embed"
	"fmt"
	"unsafe"
)

//go:embed model.bin
var embedded string

// LoadEmbedded returns the built-in model, which is read-only. Model consists of
// single bytes, so the file is used where it is mapped.
func LoadEmbedded() (*Model, error) {
	if expected := int(unsafe.Sizeof(Model{})); len(embedded) != expected {
		return nil, fmt.Errorf("model.bin has %d bytes, expected %d: retrain the model", len(embedded), expected)
	}
	return (*Model)(unsafe.Pointer(unsafe.StringData(embedded))), nil
}
