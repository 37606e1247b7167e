// Command embed runs a WarpScript with a function of its own.
package main

import (
	"context"
	"log"
	"os"

	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

func main() {
	units := warpscript.Family{Name: "units", Functions: []warpscript.Function{{
		Name: "FAHRENHEIT", Signature: "celsius:NUMBER → DOUBLE", Help: "Converts a temperature.",
		Run: func(s *warpscript.Stack) { s.PushDouble(s.Double("degrees Celsius")*9/5 + 32) },
	}}}
	env := &warpscript.Env{Library: lib.Standard().With(units), Limits: warpscript.DefaultLimits()}
	stack := warpscript.NewStack(context.Background(), env)
	if err := stack.Run("[ 0 37 100 ] <% DROP FAHRENHEIT %> LMAP"); err != nil {
		log.Fatal(err)
	}
	if err := stack.WriteJSON(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
