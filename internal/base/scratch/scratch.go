// Package scratch makes temporary files that cannot be left behind.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// File returns an empty file in the system's temporary directory. It has no name, and is gone once closed.
func File() (*os.File, error) {
	file, err := In("", "weft-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR says where): %w", err)
	}
	return file, nil
}

// In is File in a directory. prefix starts the name that it has for a moment.
func In(dir, prefix string) (*os.File, error) {
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return nil, err
	} else if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
