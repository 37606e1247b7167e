package outside

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/weftdb/weft/pkg/warpscript"
)

// Nonce returns the text by which a scheduled script can show when it was started.
func Nonce(sealer warpscript.Sealer, at time.Time) string {
	return base64.RawURLEncoding.EncodeToString(sealer.Seal("nonce", binary.BigEndian.AppendUint64(nil, uint64(at.UnixMicro()))))
}

func schedules() []warpscript.Function {
	reschedule := func(s *warpscript.Stack, at time.Time) {
		if sessionOf(s).Reschedule == nil {
			s.Failf("is for a scheduled script")
		}
		sessionOf(s).Reschedule(at)
	}
	return []warpscript.Function{
		{Name: "RUNNERAT", Signature: "time:LONG →", Help: "Sets when a scheduled script next runs.", Example: "NOW 1 h + RUNNERAT", Fails: "scheduled",
			Run: func(s *warpscript.Stack) { reschedule(s, time.UnixMicro(s.Long("a time"))) }},
		{Name: "RUNNERIN", Signature: "delay:LONG →", Help: "Sets how long from now a scheduled script next runs.", Example: "1 h RUNNERIN", Fails: "scheduled",
			Run: func(s *warpscript.Stack) {
				reschedule(s, time.UnixMicro(time.Now().UnixMicro()+min(max(0, s.Long("a delay")), 1<<62)))
			}},
		{Name: "RUNNERNONCE", Scratch: 2, Signature: "nonce:STRING → LONG", Help: "Gives the time at which a scheduled script got its $runner.nonce, which nothing else can make.",
			Example: "'forged' RUNNERNONCE", Fails: "nonce", Run: func(s *warpscript.Stack) {
				text := s.Text("a nonce")
				if sealer, ok := s.Env.Storage.(warpscript.Sealer); ok {
					sealed, _ := base64.RawURLEncoding.DecodeString(text)
					if plain, err := sealer.Open("nonce", sealed); err == nil {
						s.PushLong(int64(binary.BigEndian.Uint64(plain)))
						return
					}
				}
				s.Expect("the nonce of a script that was scheduled here", text)
			}},
		{Name: "GETHOOK", Signature: "token:STRING name:STRING → MACRO", Help: "Gives an empty macro for a valid token, since tokens here carry no hooks.",
			Example: "$token 'postfetch' GETHOOK EVAL 1", Gives: "[1]", Run: func(s *warpscript.Stack) {
				_, token := s.Text("the name of a hook"), s.Text("a token")
				if s.Env.Storage == nil {
					s.Failf("has no storage to ask")
				}
				_, err := s.Env.Storage.Inspect(s.Context(), token)
				s.Must(err)
				s.Push(new(warpscript.Macro))
			}},
	}
}
