// Package scratch makes temporary files that cannot be left behind.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// File returns an empty file in the system's temporary directory. It has no name, and is gone once closed.
func File() (*os.File, error) {
	file, err := os.CreateTemp("", "weft-")
	if err == nil {
		if err = os.Remove(file.Name()); err != nil {
			err = errors.Join(err, file.Close())
		}
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a temporary file (TMPDIR says where): %w", err)
	}
	return file, nil
}
