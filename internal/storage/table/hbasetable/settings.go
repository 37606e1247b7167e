package hbasetable

import (
	"context"
	"strings"

	"github.com/tsuna/gohbase/pb"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
)

// setting is one that Weft relies on. Each wanted value is HBase's default, so one that is absent is right.
// Durability is not among them: every mutation asks for its own, which outranks the table's.
type setting struct{ name, want, otherwise string }

const keepsErased = "erased points would stay on disk"

func tableSettings() []setting {
	return []setting{{"COMPACTION_ENABLED", "true", keepsErased}}
}

func familySettings() []setting {
	return []setting{
		{"TTL", "2147483647", "cells would expire at once, as their timestamps are log offsets"},
		{"NEW_VERSION_BEHAVIOR", "false", "a replay could undo a delete"},
		{"VERSIONS", "1", keepsErased},
		{"KEEP_DELETED_CELLS", "false", keepsErased},
		{"IS_MOB", "false", keepsErased},
	}
}

// CheckSettings asks the master for the table's settings, and fails with fault.Mismatch if they could lose cells or keep
// deleted ones. From then until a check finds them mended the table takes no write, so the log is not trimmed.
func (t *Table) CheckSettings(ctx context.Context) error {
	const method = "GetTableDescriptors"
	request := &pb.GetTableDescriptorsRequest{TableNames: []*pb.TableName{t.fullName()}}
	response, err := askMaster[pb.GetTableDescriptorsResponse](ctx, t, method, request)
	if err != nil {
		return err
	}
	if len(response.TableSchema) == 0 {
		return failure(method, route.ErrNoTable)
	}
	unfit := checkSchema("HBase table "+t.name, response.TableSchema[0])
	t.health.setUnfit(unfit)
	return unfit
}

func checkSchema(name string, schema *pb.TableSchema) error {
	if err := checkAttributes(name, schema.Attributes, tableSettings()); err != nil {
		return err
	}
	families := map[string]*pb.ColumnFamilySchema{}
	for _, family := range schema.ColumnFamilies {
		families[string(family.Name)] = family
	}
	for _, needed := range []string{string(table.Meta), string(table.Values)} {
		if families[needed] == nil {
			return fault.Mismatch.Errorf("%s has no family %s; add it with alter in the HBase shell", name, needed)
		}
		if err := checkAttributes("family "+needed+" of "+name, families[needed].Attributes, familySettings()); err != nil {
			return err
		}
	}
	return nil
}

func checkAttributes(of string, attributes []*pb.BytesBytesPair, settings []setting) error {
	for _, s := range settings {
		for _, a := range attributes {
			if string(a.First) == s.name && !strings.EqualFold(string(a.Second), s.want) {
				return fault.Mismatch.Errorf("%s has %s=%s, so %s; set it to %s with alter in the HBase shell",
					of, s.name, a.Second, s.otherwise, s.want)
			}
		}
	}
	return nil
}
