package kafkalog

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/log"
)

func made(topic log.Topic, replicas int16) map[string]string {
	values := map[string]string{}
	for key, value := range settings(topic, replicas) {
		values[key] = *value
	}
	return values
}

func TestTheTopicsThatWeftMakesHaveNoFlaw(t *testing.T) {
	for topic := range log.Presence + 1 {
		for replicas := int16(1); replicas <= 5; replicas++ {
			require.Empty(t, flawsOf(topic, [16]byte{1}, replicas, made(topic, replicas)))
		}
	}
}

func TestEachFlawSaysWhatToDo(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"cleanup.policy", "compact,delete", "could lose points; set it to delete"},
		{"retention.ms", "604800000", "could lose points; set it to -1"},
		{"retention.bytes", "1000", "could lose points; set it to -1"},
		{"unclean.leader.election.enable", "true", "could lose points; set it to false"},
		{inSyncKey, "1", "could lose points with one broker; set it to 2"},
		{inSyncKey, "4", "a replication factor of only 3; set it to 2"},
		{messageBytesKey, "1048588", "would refuse large writes; set it to 8388608"},
	} {
		values := made(log.Control, 3)
		values[c.key] = c.value
		require.Equal(t, []string{c.key + "=" + c.value + " and " + c.want}, flawsOf(log.Control, [16]byte{1}, 3, values))
	}
	require.Equal(t, []string{"no id, so it could be deleted and made again unnoticed; use Kafka 2.8 or later"},
		flawsOf(log.Data, [16]byte{}, 3, nil))
}
