package importer

import (
	"errors"
	"strings"
)

// batchBytes is how much text a batch of rows holds.
const batchBytes = 64 << 10

// batch is copies of some rows.
type batch struct {
	rows  []row
	cells []string
	raw   []byte
}

var errUnwanted = errors.New("no more rows are wanted")

// ahead runs each on a goroutine of its own, so that rows are split while earlier ones are interpreted. tidy is given the cells of each.
func ahead(each eachRow, tidy func(cells []string)) eachRow {
	return func(visit func(*row) error) (err error) {
		const batches = 4
		full, empty := make(chan *batch, batches), make(chan *batch, batches)
		for range batches - 1 {
			empty <- new(batch)
		}
		var readErr error
		go func() {
			defer close(full)
			b := new(batch)
			readErr = each(func(r *row) error {
				cells, raw := len(b.cells), len(b.raw)
				b.cells = append(b.cells, r.cells...)
				b.raw = append(b.raw, r.raw...)
				b.rows = append(b.rows, row{line: r.line, broken: r.broken, cells: b.cells[cells:len(b.cells):len(b.cells)], raw: b.raw[raw:]})
				if len(b.raw) >= batchBytes {
					full <- b
					b = <-empty
					if b == nil {
						return errUnwanted
					}
				}
				return nil
			})
			if b != nil {
				full <- b
			}
		}()
		for b := range full {
			if err != nil {
				continue
			}
			for i := 0; i < len(b.rows) && err == nil; i++ {
				tidy(b.rows[i].cells)
				err = visit(&b.rows[i])
			}
			*b = batch{b.rows[:0], b.cells[:0], b.raw[:0]}
			if err == nil {
				empty <- b
			} else {
				close(empty)
			}
		}
		if err != nil {
			return err
		}
		return readErr
	}
}

func trim(cells []string) {
	for i, cell := range cells {
		if cell != "" && (cell[0]-'!' > '~'-'!' || cell[len(cell)-1]-'!' > '~'-'!') {
			cells[i] = strings.TrimSpace(cell)
		}
	}
}
