package reference

import "strings"

// topics has a line for each task that people search for in words that the functions' own help lacks: the functions, a colon, and
// those words. A name that ends with a dot stands for all that start so.
const topics = `
BUCKETIZE bucketizer.: downsample resample rollup aggregate interval period bin every per minute hour day week group time
BUCKETIZE: mean sum min max count
BUCKETIZE.CALENDAR UNBUCKETIZE.CALENDAR: downsample resample rollup aggregate local day week month year zone daylight saving dst clock change midnight
ADDDAYS ADDMONTHS ADDYEARS ADDDURATION ->TSELEMENTS TSELEMENTS TSELEMENTS->: calendar date zone
mapper.year mapper.month mapper.day mapper.weekday: calendar date
ISO8601 TOTIMESTAMP: date format parse rfc3339
REDUCE PARTITION GROUPBY: group by
REDUCE reducer.: aggregate across combine label
MAP mapper.mean mapper.median mapper.sum mapper.min mapper.max mapper.sd: moving rolling sliding running window
mapper.sum INTEGRATE: cumulative integral
mapper.mean LOWESS RLOWESS SINGLEEXPONENTIALSMOOTHING DOUBLEEXPONENTIALSMOOTHING: smooth noise
SINGLEEXPONENTIALSMOOTHING DOUBLEEXPONENTIALSMOOTHING: ewma ema holt
mapper.rate mapper.delta RESETS: counter increase
APPLY op.add op.sub op.mul op.div COMMONTICKS: join two series combine align arithmetic
FILTER filter. LFILTER: where having
mapper.gt mapper.ge mapper.lt mapper.le filter.last.gt filter.last.lt THRESHOLDTEST: where alert exceed
LASTSORT SORTBY SUBLIST: top bottom topk rank
TIMESPLIT FILL filler. FILLPREVIOUS FILLNEXT FILLVALUE INTERPOLATE: gap missing hole outage
FILLPREVIOUS filler.previous: forward ffill locf
TIMESHIFT: shift lag offset
LTTB TLTTB: downsample simplify chart plot
DEDUP VALUEDEDUP UNIQUE: duplicate
mapper.geo.within mapper.geo.outside mapper.geo.fence GEO.WITHIN GEO.WKT GEO.JSON: geofence inside area polygon
mapper.hdist HAVERSINE: distance travelled mileage odometer gps
FETCH: load data point stored
FIND FINDSETS FINDSTATS: search list cardinality
KVSTORE KVLOAD: kv key value state remember persist
UPDATEOFF METAOFF DELETEOFF UPDATEON METAON DELETEON: maintenance readonly disable enable pause
IFT IFTE SWITCH: if then else condition
FOR FOREACH FORSTEP WHILE UNTIL LMAP: loop iterate repeat
TRY: catch exception error
STORE LOAD: variable
JOIN APPEND MERGE: concatenate concat
`

// topicWords returns the words of the topics that a function belongs to.
func topicWords(function string) string {
	var all strings.Builder
	for line := range strings.Lines(topics) {
		names, words, _ := strings.Cut(line, ":")
		for name := range strings.FieldsSeq(names) {
			if standsFor(name, function) {
				all.WriteString(words)
			}
		}
	}
	return all.String()
}

func standsFor(name, function string) bool {
	return name == function || strings.HasSuffix(name, ".") && strings.HasPrefix(function, name)
}
