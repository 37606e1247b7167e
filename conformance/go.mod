module github.com/weftdb/weft/conformance

go 1.26.8

// An older one, which Pebble's errors ask for, has packages that are modules of their own by now.
require google.golang.org/genproto v0.0.0-20261110000943-09e21b237f2c
