// Structures that Weft stores, logs or sends between daemons, in Thrift's compact protocol.
// Field numbers are part of the formats described in docs/formats.md: add fields, never reuse a number.
// After a change, run `make proto`.
//
// Conventions: a series id is 16 bytes, and `ids` is such ids end to end. Labels and attributes
// are key, value, key, value, sorted by key. Times are in milliseconds unless they belong to points.

namespace go proto

// ---- Stored in the table

// What a deployment was created with. A daemon that disagrees with it does not start.
struct Layout {
  1: i32 format
  2: i32 partitions
  3: i32 salts
  4: i64 rowSpan // microseconds
  5: i32 epoch
  6: string logID
  7: string keyFingerprint
}

// A listed series.
struct Series {
  1: optional binary id // absent in family m, where the row has it
  2: string app
  3: string className
  4: list<string> labels
  5: list<string> attributes
  6: i64 lastActivity
}

// How far a consumer of one partition has written the table.
struct Checkpoint {
  1: i64 offset
  2: i64 fence // Stores: one past the metadata offset of the last complete delete applied
  3: i64 unpacked // Stores: no delta cell below this version awaits packing
}

// Series and a time range, both ends included: a range delete, or work for the sweeper.
struct Delete {
  1: binary ids
  2: i64 first
  3: i64 last
}

// ---- The metadata topic

struct AttributeChange {
  1: binary id
  2: list<string> attributes
  3: bool merge
}

struct Classes {
  1: list<string> names
  2: list<i64> ids
}

// The series that have these labels and any of some classes.
struct Announcement {
  1: i64 labelsID
  2: string labels // the app, then keys and values, each behind its length
  3: i32 classes // an index into the listing's
}

// Announcements apply first, then changes, each in order.
struct Listing {
  1: i64 time
  2: list<Classes> classes
  3: list<Announcement> announced
  4: list<AttributeChange> changes
}

// ---- Tokens and the control topic

struct Grant {
  1: string id
  2: string app
  3: i32 scopes
  4: list<string> labels
  5: i64 issued
  6: i64 expires // 0: never
}

struct Adoption {
  1: binary digest
  2: Grant grant
}

// One field is set.
struct Control {
  1: optional string revoked
  2: optional Adoption adopted
}

// ---- The presence topic

struct Heartbeat {
  1: string id
  2: string role
  3: string url
  4: list<i32> partitions
  5: string problem // empty when ready
  6: bool leaving
}

// ---- Calls between daemons

// A call that failed.
struct Failure {
  1: string kind
  2: string message
}

struct Matcher {
  1: string key
  2: i8 op
  3: string value
}

struct FindRequest {
  1: string app
  2: list<string> scope // labels that a series must have
  3: Matcher className
  4: list<Matcher> matchers
  5: binary ids // if any, these are looked up instead
  6: i64 activeFirst
  7: i64 activeLast
  8: i64 skip
  9: i64 count
  10: list<i64> metadataEnds // empty: answer with what is at hand
}

struct SeriesPage {
  1: list<Series> series
}

struct PartitionRead {
  1: i32 partition
  2: i64 dataEnd
  3: i64 metadataEnd
  4: binary ids
}

struct HeadsRequest {
  1: list<PartitionRead> reads
}

struct Head {
  1: binary id
  2: i64 version
  3: binary points // a run
  4: bool deleted // a complete delete awaits its place in the data topic
}

struct HeadsReply {
  1: list<Head> heads
}

struct PartitionRequest {
  1: i32 partition
}

struct PartitionStatus {
  1: i32 partition
  2: i64 applied
  3: i64 committed
  4: i64 series
  5: i64 bytes
  6: i64 sweeps
}

struct Status {
  1: list<PartitionStatus> partitions
}

struct Empty {}

// ---- An Ingress's spool file

struct SpooledPartition {
  1: i32 partition
  2: binary points
  3: Listing listing
  4: list<string> keys // of the announced, in the cache of names
}

struct Spooled {
  1: list<SpooledPartition> partitions
}

// ---- Warp 10's wire format

// The fields of Warp 10's wrapper that a multivalue uses.
struct Wrapper {
  6: optional i64 base
  7: optional binary encoded
  8: optional i64 count
  9: optional bool compressed
}
