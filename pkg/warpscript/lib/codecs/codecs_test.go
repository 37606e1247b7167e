package codecs_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

const (
	series = "NEWGTS 'g' RENAME { 'a' 'b' } RELABEL 5 0.0 0.0 3 1.5 ADDVALUE 4 NaN NaN NaN 2.25 ADDVALUE "
	// multi has the multivalue [ 10/1 20/2 30/3 ] at 100, and a plain 9 at 200.
	multi = "NEWENCODER 'm' RENAME 100 NaN NaN 7 [ [ 10 1 ] [ 20 2 ] [ 30 3 ] ] ->ENCODER WRAPMV ADDVALUE 200 NaN NaN NaN 9 ADDVALUE "
	// doubled is a list that holds one list 2⁶⁰ times.
	doubled = "[ 1 ] 1 60 <% DROP DUP 2 ->LIST %> FOR "
)

func TestValues(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for script, want := range map[string]string{
		"'abc' HEX-> ->HEX '101' BIN-> ->HEX 'YQ' B64-> '-ff' FROMHEX":                                `[-255,"a","05","0abc"]`,
		"'é€' 'ISO8859_1' ->BYTES ->HEX 'é€' 'Cp1252' ->BYTES ->HEX '日本é' 'SJIS' ->BYTES ->HEX":       `["93fa967b3f","e980","e93f"]`,
		"'0000' HEX-> ->B58 DUP B58-> ->HEX '' ->B58":                                                 `["","0000","11"]`,
		"[ -3 1.5 7 2 ] '<L5<D>UBS9' PACK '<L5<D>UBs8B' UNPACK":                                       `[[-3,1.5,7,true,true]]`,
		"[ 1 2 MAXLONG ] 63 ->Z 3 63 Z->":                                                             `[[1,2,9223372036854775807]]`,
		"[ '' 1 56 <% DROP 'x' + %> FOR 0 128 ] ->RLP DUP ->HEX 0 10 SUBSTRING SWAP RLP-> 2 GET":      `["\u0080","f83db83878"]`,
		`'[1,,-Infinity,]' JSON-> '{"b":1,"a":2} rest' JSON-> KEYLIST '100000000000000000000' JSON->`: `[1.0E20,["b","a"],[1,null,-Infinity,null]]`,
		"[ [ 1 ] ->SET 'ff' HEX-> ] ->PICKLE PICKLE-> LIST-> DROP ->HEX SWAP SET->":                   `[[1],"ff"]`,
		"[] DUP +! ->PICKLE PICKLE-> 0 GET 0 GET SIZE":                                                `[1]`,
		doubled + "->PICKLE PICKLE-> SIZE":                                                            `[2]`,
		series + "->PICKLE PICKLE-> [ 'timestamps' 'latitudes' ] SUBMAP":                              `[{"timestamps":[5,4],"latitudes":[0.0,NaN]}]`,
		series + "->MVSTRING": `["[! 5/0.0:0.0/3/1.5 4/2.25 ]"]`,
		series + "DUP WRAP GOLDWRAP ->HEX SWAP SORT GOLDWRAP ->HEX ==":                              `[true]`,
		series + "DUP SORT true GOLDWRAP UNWRAP TICKLIST SWAP TICKLIST":                             `[[5,4],[5,4]]`,
		series + "WRAP { 'LONG' [ 'h{}' 'g{a=b}' ] 'label.type' 't' } ->GTS DUP VALUES SWAP LABELS": `[{"a":"b","t":"LONG"},[1,2]]`,
		"[ " + series + "WRAP DUP ] ->GTS 'DOUBLE' GET SIZE":                                        `[2]`,
		"[ " + series + "NULL 10 5 3 ] BUCKETIZE WRAP UNWRAP 0 GET DUP BUCKETCOUNT SWAP LASTBUCKET": `[10,3]`,
		"[ [ 1 0.0 ] [ 2 -0.0 ] ] ->ENCODER WRAP UNWRAP VALUES ->JSON":                              `["[0.0,-0.0]"]`,
		multi + "[ [ 30 20 ] ] { 20 '+.x' '30' 'y' } MVTICKSPLIT":                                   `[[{"c":"m.x","l":{},"a":{},"v":[[100,7,2]]},{"c":"y","l":{},"a":{},"v":[[100,7,3]]}]]`,
		multi + "[ 0 ] MVINDEXSPLIT":                                                                `[[{"c":"m:0","l":{},"a":{},"v":[[100,7,1],[200,9]]}]]`,
		multi + "->GTS 'BINARY' GET MVVALUES":                                                       `[[[1,2,3]]]`,
		"NEWGTS 1 NaN NaN NaN 'plain' ADDVALUE MVVALUES":                                            `[["plain"]]`,
	} {
		r.Gives(script, want)
	}
}

// pickles is what Python 3 makes, in each of its protocols, of one list.
func pickles() []string {
	return []string{
		"286c70300a492d3330300a614c313039393531313632373737364c0a6156e95c75303030610a70310a6146312e350a614930310a614e61286470320a56610a70330a286c70340a49310a6173612849310a49320a7470350a61635f636f646563730a656e636f64650a70360a2856ff0a70370a566c6174696e310a70380a7470390a527031300a612e",
		"5d7100284ad4feffff4c313039393531313632373737364c0a5803000000c3a90a7101473ff80000000000004930310a4e7d710258010000006171035d71044b016173284b014b02747105635f636f646563730a656e636f64650a7106285802000000c3bf710758060000006c6174696e31710874710952710a652e",
		"80025d7100284ad4feffff8a060000000000015803000000c3a90a7101473ff8000000000000884e7d710258010000006171035d71044b0161734b014b02867105635f636f646563730a656e636f64650a71065802000000c3bf710758060000006c6174696e31710886710952710a652e",
		"80035d7100284ad4feffff8a060000000000015803000000c3a90a7101473ff8000000000000884e7d710258010000006171035d71044b0161734b014b028671054301ff7106652e",
		"80049539000000000000005d94284ad4feffff8a060000000000018c03c3a90a94473ff8000000000000884e7d948c0161945d944b0161734b014b0286944301ff94652e",
		"80059539000000000000005d94284ad4feffff8a060000000000018c03c3a90a94473ff8000000000000884e7d948c0161945d944b0161734b014b0286944301ff94652e",
	}
}

func TestPythonsPickles(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for _, pickle := range pickles() {
		r.Gives("'"+pickle+"' HEX-> PICKLE->", `[[-300,1099511627776,"é\n",1.5,true,null,{"a":[1]},[1,2],"ÿ"]]`)
	}
}

func TestRefusals(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	for script, words := range map[string]string{
		`'{"a":1,}' JSON->`: "expects a string at byte 7",
		"'[01]' JSON->":     "expects a value at byte 1",
		"'" + strings.Repeat("[", 2000) + "' JSON->":    "nests deeper",
		"'cos%0Asystem%0A)R.' 'UTF-8' ->BYTES PICKLE->": "without objects",
		"'c283' HEX-> RLP->":                            "cut short",
		"[ 1 ] '>U8>U8' PACK":                           "fewer values",
		"[ 1 ] '>U65' PACK":                             "expects a format",
		"'1Wh4bi' '00' HEX-> B58C->":                    "checksum is wrong",
		"'00' HEX-> 3 3 Z->":                            "needs 9 bits",
		"'hello' UNWRAP":                                "expects a wrapper",
		series + "WRAP { 'label.type' 'a' } ->GTS":      "does not have yet",
	} {
		r.Fails(script, words)
	}
}

func TestBombsAreRefused(t *testing.T) {
	r := wstest.NewRunner(t, lib.Standard())
	made := func(script string) string {
		stack, failure := r.Run(script + " ->HEX")
		require.Empty(t, failure)
		return "'" + strings.Trim(stack, `["]`) + "' HEX-> "
	}
	const zeros = "[] 's32000000' PACK "
	scripts := []string{
		made(zeros+"GZIP") + "UNGZIP", made(zeros+"DEFLATE") + "INFLATE", made("[ [ 1 "+zeros+"] ] ->ENCODER WRAPRAWOPT") + "UNWRAP",
		"[] 's2000000000' PACK", "'' HEX-> 2000000000 0 Z->", doubled + "->RLP", "'a' 1 60 <% DROP ->HEX %> FOR",
	}
	r.Env.Limits.Memory = 1 << 20
	for _, script := range scripts {
		r.Fails(script, "more memory than the limit")
	}
}

func FuzzDecoders(f *testing.F) {
	decoders := []string{
		"$text JSON->", "$data PICKLE->", "$data RLP->", "$data VARINT->", "$data $text UNPACK", "[ 1 2 ] $text PACK", "$text B58->", "$text BIN->",
		"$data ->MVSTRING", "$data UNWRAP MVTICKS", "$data UNWRAPENCODER MVTICKSPLIT",
	}
	for _, pickle := range pickles() {
		data, _ := hex.DecodeString(pickle)
		f.Add(uint8(1), data)
	}
	for i, seed := range []string{`{"a":[1,,2e3,"\n"]}`, "].", "\xc4\x82ok\xc0", "\x80\x01", "<L5>DBs3", ">U7S2B", "11z", "101", "\x78\x06\x3a\x04\x78\x01\x24\x00\x00"} {
		f.Add(uint8(i), []byte(seed))
	}
	env := wstest.NewRunner(f, lib.Standard()).Env
	env.Limits.Memory, env.Limits.JSON = 4<<20, 1<<20
	f.Fuzz(func(t *testing.T, decoder uint8, data []byte) {
		s := warpscript.NewStack(t.Context(), &env)
		s.Push(data, string(data))
		err := s.Run("'text' STORE 'data' STORE " + decoders[int(decoder)%len(decoders)])
		if err == nil {
			err = s.WriteJSON(io.Discard)
		}
		require.NotContains(t, fmt.Sprint(err), "hit an internal error")
	})
}
