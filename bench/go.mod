module github.com/weftdb/weft/bench

go 1.26.8
