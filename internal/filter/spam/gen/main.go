// Gen compiles the directory of built-in word lists into one file: gen DIRECTORY FILE.
package main

import (
	"log"
	"os"

	"jsieve/internal/filter/spam"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gen DIRECTORY FILE")
	}
	compiled, err := spam.Compile(os.DirFS(os.Args[1]))
	if err == nil {
		err = os.WriteFile(os.Args[2], compiled, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
