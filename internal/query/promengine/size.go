package promengine

import (
	"context"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/strutil"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/query/promseries"
)

// maxTokens bounds a query, and so how deep it nests. The time to parse one grows with the square of that.
const maxTokens = 4096

// checkSize refuses a query that would be costly even to parse, which compiles its regular expressions. Any string may be one.
// Mistakes are left to the parser.
func checkSize(ctx context.Context, compiler *promseries.Compiler, text string) error {
	lexer := parser.Lex(text)
	for range maxTokens + 1 {
		var token parser.Item
		lexer.NextItem(&token)
		switch token.Typ {
		case parser.EOF, parser.ERROR:
			return nil
		case parser.STRING:
			if err := admitPattern(ctx, compiler, token.Val); err != nil {
				return err
			}
		}
	}
	return fault.Invalid.Errorf("the query has more than the limit of %d names, numbers, strings and signs", maxTokens)
}

// admitPattern counts a string literal if it is a regular expression.
func admitPattern(ctx context.Context, compiler *promseries.Compiler, literal string) error {
	text, _ := strutil.Unquote(literal)
	if expression, err := match.ParseRE2(text); err == nil {
		return compiler.Admit(ctx, expression)
	}
	return nil
}
