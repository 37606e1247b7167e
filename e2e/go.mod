module github.com/weftdb/weft/e2e

go 1.26.8
