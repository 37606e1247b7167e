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
  8: i32 revision
  9: bool rebuilding // the data and metadata topics are being made anew
  10: optional string origin // the first logID, once that has been replaced
  11: optional i16 replicas // of each Kafka topic; absent in standalone, and where an earlier release made the topics
}

// A listed series.
struct Series {
  1: optional binary id // absent in family m, where the row has it
  2: string app
  3: string className
  4: list<string> labels
  5: list<string> attributes
  6: i64 lastActivity
  7: optional bool dated // in family m: the periods say when it has points
}

// The series that have one set of labels. The lists have an entry for each.
struct LabelSet {
  1: string labels // the app, then keys and values, each behind its length
  2: list<string> classes
  3: list<i64> activities // each less the one before, as are the next
  4: list<i64> listed // the version as of which it is listed
}

// A cell of names. It has several sets only if their labels ids collide.
struct LabelSets {
  1: list<LabelSet> sets
  2: optional bool paged // they are in the row's other cells instead
}

// How far a consumer of one partition has written the table.
struct Checkpoint {
  1: i64 offset
  2: i64 fence // Stores: one past the metadata offset of the last complete delete applied
  3: i64 unpacked // Stores: no delta cell below this version awaits packing
  4: i64 written // Directories: of the records below this offset, the table lacks only activity
}

// A round in which a partition's old markers and empty name cells are removed.
struct ExpiryRound {
  1: i64 dataOffset // the checkpoints when it began
  2: i64 fence
  3: i64 metadataOffset
  4: i64 age // nanoseconds that it is known to have lasted
  5: i32 salts // how many of the partition's are done
}

// The records below an offset of one partition, as the leader of a term had them.
struct Position {
  1: i64 offset
  2: i64 term
}

// The series of one frame of a restore.
struct Restored {
  1: binary ids
  2: list<i64> firsts // the times of each one's earliest and latest point
  3: list<i64> lasts
  4: list<bool> attributes // whether it came with any
}

// Series and a time range, both ends included: a range delete, or work for the sweeper.
struct Delete {
  1: binary ids
  2: i64 first
  3: i64 last
  4: optional i64 onlyAt // a complete delete that counts only if it has this offset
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
  4: bool dated // false in format 1, where it stands for points of any time
  5: i64 first // the times of the points that it stands for, in microseconds
  6: i64 last
}

// The times within which all the points of a series lie that no dated announcement stands for.
struct Dating {
  1: binary id
  2: i64 first // microseconds, as is last
  3: i64 last
}

// Announcements apply first, then changes, then datings, each in order.
struct Listing {
  1: i64 time
  2: list<Classes> classes
  3: list<Announcement> announced
  4: list<AttributeChange> changes
  5: optional list<Dating> datings
}

// ---- The audit trail

// The exact conditions of a search, as keyed hashes: of each one's key, and of its key with its value.
struct Question {
  1: list<i32> keys
  2: list<i32> pairs
}

// What one request did, or a stretch of a long one.
struct Access {
  1: i64 began
  2: i64 ended
  3: string token // its id
  4: string app // empty for every app
  5: string action
  6: string via
  7: string subject
  8: i64 series
  9: i64 points
  10: binary pairs // sorted keyed hashes, of 4 bytes, of the classes, labels and attributes of the series that it touched
  11: list<Question> questions // for the series that are not among those
}

// Where a page of one run of a server is.
struct TrailPlace {
  1: string run
  2: i64 number // from 1
  3: i64 time
}

struct TrailPage {
  1: TrailPlace place
  2: i64 previousTime // of the run's page before
  3: list<Access> accesses
  4: optional binary identity // the key of its hashes, if that is another ring's
}

// That a run has written its pages up to one.
struct TrailMark {
  1: TrailPlace place
  2: bool last
}

// A server's answer, once all that it has recorded is in the table.
struct TrailState {
  1: string run
  2: bool off
}

// ---- Tokens and the control topic

struct Grant {
  1: string id
  2: string app
  3: i32 scopes
  4: list<string> labels
  5: i64 issued
  6: i64 expires // 0: never
  7: optional list<string> capabilities // name, value, name, value
  8: optional string name
  9: optional list<string> makers // the id of the token that asked a server for it, of the one that asked for that, and so on
}

// What is kept of a token that a server has made or seen. Its labels' values are only among the marks.
struct ListedToken {
  1: Grant grant // without labels
  2: list<string> labelKeys
  3: list<binary> marks // digests of its name, and of each of its makers and labels
  4: i64 lastUsed // 0: never
}

// Ends the tokens of an app that have all the marks, and were issued up to a time.
struct Revocation {
  1: string app
  2: list<binary> marks
  3: i64 issuedBy
}

struct Matcher {
  1: string key
  2: i8 op
  3: string value
}

struct Adoption {
  1: binary digest
  2: Grant grant
}

// Some of the series that an erasure matched. Until it has an entry they count for nothing.
struct Erased {
  1: string erasure
  2: binary ids // under the key ring that it was made with
  3: optional i32 part // the index of the selector and range, if the erasure has several
}

// What an erasure that came in a backup deletes here.
struct Reapplied {
  1: string erasure
  2: Delete target
}

// What a restore needs, beside the ids, to tell the series that an erasure would have matched.
struct Conditions {
  1: list<binary> digests // of the exact conditions
  2: optional list<Matcher> others
  3: optional list<binary> scope // digests of the token's labels
  4: optional bool labelsOnly
}

// One state of a receipt.
struct Entry {
  1: string app
  2: binary receipt // JSON, signed
  3: optional Conditions conditions // in the first entry, as are the next two
  4: optional binary identity // the key of its ids and digests, if that is another ring's
  5: optional bool rolledBack // it came in a backup of this very deployment, which had lost it
  6: optional list<i64> floors // with hidden: for each partition, the lowest version that its markers can have
  7: optional list<Conditions> laterConditions // in the first entry: of each part after the first
}

// What stands for the records of a purged erasure, in the place of its first entry.
struct Settled {
  1: string erasure
  2: string app
  3: i64 firstSequence
  4: i64 lastOffset // of its latest entry
}

// It is in force from its erasure's first entry on.
struct Block {
  1: string id // that of its erasure; for a part after the first, then a hyphen and the part's number from 1
  2: string app
  3: list<string> scope
  4: string selector
  5: i64 first
  6: i64 last
  7: i64 created
  8: optional bool labelsOnly
}

// Which encryption keys a deployment needs, by their places in the key ring.
struct KeyUse {
  1: i32 inUse // no server encrypts with an older one
  2: i64 since
  3: i32 oldestNeeded // nothing in the log or the table is encrypted with an older one
}

// A legal hold. Its selector as text is in the table, where a lift can remove it.
struct Hold {
  1: string id
  2: string app
  3: Conditions conditions
  4: i64 first // microseconds, as is last
  5: i64 last
  6: i64 created
  7: string ref
  8: string token // the id of the one that asked
  9: optional binary identity // the key of its digests, if that is another ring's
}

struct HoldSelector {
  1: string hold
  2: string selector
}

struct Retention {
  1: string app
  2: string selector // empty for the whole app
  3: i64 keep // 0 removes the rule
  4: i64 decided // microseconds
}

// 0 is no limit.
struct Limit {
  1: string app
  2: i64 series
  3: i64 rate
  4: i64 decided // microseconds
  5: optional i64 past // how far from now a point may lie, as is future
  6: optional i64 future
}

// That another deployment's erasures, blocks, holds and revocations are known here, as they stood at a time.
struct Knowledge {
  1: string origin // or its key ring's fingerprint
  2: i64 asOf
  3: bool byLedger // and not by a backup
}

// That an action, which is update, meta or delete, has been turned off or on for every app.
struct Turned {
  1: string action
  2: optional string offFor // the reason; absent if it is turned on
}

// One field is set.
struct Control {
  1: optional string revoked
  2: optional Adoption adopted
  3: optional Erased erased
  4: optional Entry entry
  5: optional Block block
  6: optional string lifted
  7: optional Retention retention
  8: optional Limit limit
  9: optional string withdrawn // the id of an erasure, which can have no first entry after this
  10: optional Reapplied reapplied
  11: optional i32 format // which is written from now on
  12: optional Settled settled // only in a snapshot
  13: optional Revocation revocation
  14: optional Hold hold
  15: optional string liftedHold
  16: optional Knowledge knowledge
  17: optional TrailMark trailMark
  18: optional i64 trailCutoff // the time before which pages have expired
  19: optional KeyUse keyUse
  20: optional Turned turned
}

// A record in the table's copy of the control topic that is no longer as the topic had it.
struct RewrittenControl {
  1: binary sealed
  2: list<binary> earlier // SHA-256 of each form that it had before
}

// A record of the control topic, with its offset.
struct KeptControl {
  1: i64 offset
  2: Control control
}

// The records below an offset of the control topic that a server still needs.
struct ControlSnapshot {
  1: i64 endOffset
  2: binary lastDigest // SHA-256 of the record before that offset, as the topic has it
  3: list<KeptControl> records
}

// ---- The presence topic

// The points dated far from the present that a server has stored since it started.
struct FarPoints {
  1: i64 past
  2: i64 future
  3: string token // the id of the one that sent the last
}

struct Heartbeat {
  1: string id
  2: string role
  3: string url
  4: list<i32> partitions
  5: string problem // empty when ready
  6: bool leaving
  7: string keys // which keys its ring holds and uses
  8: i32 shard // of a Directory, from 0
  9: i32 shards
  10: double written // points a second
  11: double fetched
  12: optional list<string> problems // what is wrong, though it may serve
  13: optional i32 reads // the latest format that it reads; absent for 1
  14: optional FarPoints far
}

// ---- Calls between daemons

// A call that failed.
struct Failure {
  1: string kind
  2: string message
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
  11: bool anyApp
  12: optional i64 duringFirst // microseconds, as is duringLast; absent for all of time
  13: optional i64 duringLast
  14: optional bool undated
}

struct SeriesPage {
  1: list<Series> series
}

struct SeriesCount {
  1: i64 series
}

struct NamesRequest {
  1: string app
  2: list<string> scope
  3: i8 part // classes, label keys or label values
  4: string prefix
  5: string excluded // a prefix
  6: list<string> among
  7: i32 limit
  8: list<i64> metadataEnds
}

struct Names {
  1: list<string> names
}

struct PartitionRead {
  1: i32 partition
  2: i64 dataEnd
  3: i64 metadataEnd
  4: binary ids
  5: optional Wanted wanted // absent for every point
}

struct Wanted {
  1: i64 first
  2: i64 last
  3: i64 most // if positive, only so many points of each series, from the newest
}

struct HeadsRequest {
  1: list<PartitionRead> reads
  2: bool takesBlocks // which a daemon of format 1 does not
}

struct Head {
  1: binary id
  2: i64 version
  3: binary points // a run of format 1, unless the caller takes blocks and the Store has them
  4: bool deleted // a complete delete awaits its place in the data topic
  5: optional binary blocks // a run
}

struct HeadsReply {
  1: list<Head> heads
}

struct PartitionRequest {
  1: i32 partition
}

struct UpkeepRequest {
  1: i32 partition
  2: bool flush
  3: bool pack
  4: binary resweep // ids
  5: list<binary> reseal // rows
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

// The first frame of a call to an Ingress. Each method reads the fields that it has arguments for.
struct WriteRequest {
  1: string token
  2: bool merge
  3: binary lines
  4: string selector
  5: i64 first // microseconds, as is last
  6: i64 last
}

// A series with many points comes several times in a row.
struct WrittenSeries {
  1: string className
  2: list<string> labels
  3: list<string> attributes
  4: binary points // as the payload of a record of points, without ids
}

// Each later frame.
struct WritePage {
  1: list<WrittenSeries> series
}

struct WriteReply {
  1: optional Failure failure // the Ingress's own, whose kind may be empty
  2: i64 retryAfter // nanoseconds
  3: i64 deleted
  4: list<string> refusals
  5: string overLimit
}

// ---- An Ingress's spool file

struct SpooledPartition {
  1: i32 partition
  2: binary points
  3: Listing listing
  4: list<string> keys // of the announced, in the cache of names
  5: Listing steps // the changes as the request made them
  6: list<i32> stepsFrom // the index of the point that each came with
}

struct Spooled {
  1: list<SpooledPartition> partitions
}

// ---- A backup

// A series with many points comes several times in a row.
// Times of a series in which a backup may lack points, since they could not be read.
struct BackupGap {
  1: i64 first
  2: i64 last
  3: string cause
}

struct BackedUpSeries {
  1: Series series
  2: list<binary> cells
  3: optional list<BackupGap> gaps
}

struct BackedUp {
  1: list<BackedUpSeries> series
}

// Some of what the table holds beside series and control records. One field is set.
struct Annex {
  1: optional list<ListedToken> tokens
  2: optional HoldSelector holdSelector
  3: optional TrailPage trailPage
}

struct BackupStart {
  1: i64 time
  2: string keyFingerprint // of the deployment that it was taken from
  3: optional string origin // of that deployment's layout
  4: optional binary identity // the key of that ring's ids and digests, once the backup is encrypted with another
}

struct BackupEnd {
  1: i64 series
  2: i64 points
  3: optional i64 gaps
}

// The table's record of the latest backup.
struct LastBackup {
  1: i64 time
  2: i64 gaps
}
