package server

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/log/kafkalog"
)

func TestNewTopicsKeepTheirReplicas(t *testing.T) {
	require.EqualValues(t, 3, replicasToKeep(3, kafkalog.Replicas{2, 2, 3, 3}))
	require.EqualValues(t, 3, replicasToKeep(0, kafkalog.Replicas{2, 2, 3, 3}), "an earlier release lowered them unasked")
	require.EqualValues(t, 2, replicasToKeep(2, kafkalog.Replicas{2, 2, 3, 3}), "they were lowered on request")
	require.EqualValues(t, 5, replicasToKeep(3, kafkalog.Replicas{5, 5, 3, 3}), "they were raised")
}
