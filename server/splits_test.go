package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

func TestMacrosOnSplitsKeepTheLimitsOfScripts(t *testing.T) {
	t.Parallel()
	u := suite.Standalone(t, "--script-anonymous=nobody", "--script-points=2", "--script-ops=1000", "--scanners=1", "--max-scripts=1").User(t, "a")
	var lines []byte
	for i := range 100 {
		lines = fmt.Appendf(lines, "1// n{i=%d} 1\n", i)
	}
	u.Write(string(lines) + "1// long{} 1\n=2// 2\n=3// 3")
	splits := u.Splits("n{}")

	_, err := u.With("").TrySplits(splits, "macro", "NOOP")
	suite.Refused(t, err, http.StatusForbidden, "needs a valid token")
	_, err = u.With("").Call(http.MethodPost, "apply?macro=NOOP", "1// a{} 1")
	suite.Refused(t, err, http.StatusForbidden, "needs a valid token")
	_, err = u.Call(http.MethodPost, "apply?macro=NOOP", "1// a{} 1\n=2// 2\n=3// 3")
	suite.Refused(t, err, http.StatusBadRequest, "--script-points")
	_, err = u.TrySplits(u.Splits("long{}"), "macro", "NOOP")
	suite.Refused(t, err, http.StatusBadRequest, "--script-points")
	_, err = u.TrySplits(splits, "macro", "<% true %> <% 1 DROP %> WHILE")
	suite.Refused(t, err, http.StatusBadRequest, "1000")

	text, err := u.TrySplits(splits, "macro", "DROP [ '"+u.Token+"' 'long' {} 9 -1 ] FETCH") // which needs the only scanner
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("3// long{.app=a} 3\n", 100), text)
}
