package importer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/weftdb/weft/internal/wire/sheet"
	"github.com/weftdb/weft/pkg/gts"
)

// brief rewrites a transcript as "class{labels} time=value time=value; ...", in the order of the names. Times lose the year 2026.
func brief(t *testing.T, transcript string) string {
	points := map[string]string{}
	var names []string
	for text := range strings.Lines(transcript) {
		var line gts.Line
		require.Nil(t, new(gts.Parser).Parse([]byte(strings.TrimSpace(text)), &line))
		name := string(line.Series)
		if points[name] == "" {
			names = append(names, name)
		}
		at := strings.TrimSuffix(strings.TrimPrefix(string(sheet.AppendTime(nil, line.Time)), "2026-"), "Z")
		at = strings.TrimSuffix(strings.TrimSuffix(at, ":00"), "T00:00")
		points[name] += fmt.Sprintf(" %s=%s", at, line.Value.AppendText(nil))
	}
	slices.Sort(names)
	for i, name := range names {
		names[i] += points[name]
	}
	return strings.Join(names, "; ")
}

func zone(t *testing.T, name string) sheet.Times {
	z, err := sheet.ParseZone(name)
	require.NoError(t, err)
	return sheet.Times{Zone: z}
}

func TestTheExampleOfEachKindOfFile(t *testing.T) {
	const hall = "state{entity_id=sensor.hall_temperature} 01-01T00:00:01.12=20.5 01-01T00:10:02.33=20.7"
	for _, c := range []struct {
		file, want string
		// asks is a part of the error without the options.
		asks    string
		options Options
	}{
		{file: "hobo-ymd-dots.csv", asks: "--date-order=ymd for 2026-03-08", options: Options{Times: sheet.Times{Order: "ymd"}},
			want: "temp{} 03-08T23:30=18.5 03-08T23:45=18.25 03-09=18.0"},
		{file: "comma-list.csv", want: "level{} 01-01=1.5 01-01T00:01=1.6; status{} 01-01='101%2C102%2C103%2C104' 01-01T00:01='105%2C106%2C107%2C108'"},
		{file: "isd-quality-code.csv", asks: "--decimal=point if it is text", options: Options{Decimal: '.'},
			want: "slp{station=00000199999} 01-01='10132%2C1' 01-01T01:00='10128%2C1'; tmp{station=00000199999} 01-01='%2B0056%2C1' 01-01T01:00='-0011%2C5'"},
		{file: "ha-two-entities.csv", want: hall + "; state{entity_id=sensor.oven_power} 01-01T00:03:07.5=1800.0 01-01T00:12:09.01=0.0"},
		{file: "influx-annotated.csv", want: "air.hum{room=hall} 01-01=41.0 01-01T00:01=42.0; air.temp{room=hall} 01-01=20.5 01-01T00:01=20.7"},
		{file: "influx-two-databases.lp", want: "room.temp{db=cabin,id=a} 01-01=5.5; room.temp{db=home,id=a} 01-01=20.5"},
		{file: "two-unnamed-tracks.gpx", want: "gpx.track{number=1} 03-19T15:00=1 03-19T15:00:01=1; gpx.track{number=2} 03-19T15:00=2 03-19T15:00:01=2"},
		{file: "hive", want: "temp{sensor=a} 01-01=1.5 01-01T01:00=2.5; temp{sensor=b} 01-01=7.5 01-01T01:00=8.5"},
		{file: "question-mark.csv", want: "power{} 12-21T11:22=0.244 12-21T11:24=0.246; voltage{} 12-21T11:22=242.29 12-21T11:24=241.74"},
		{file: "ha-unavailable.csv", want: hall + " 01-01T00:12=20.9"},
		{file: "dashes-missing.csv", want: "temperatur{} 04-16T08:00=-3.1 04-16T07:00=-4.5"},
		{file: "dwd-10min.txt", options: Options{Missing: []string{"-999"}, Roles: map[string]Role{"eor": Ignore, "qn": Ignore}},
			want: "tt_10{stations_id=9999} 01-13=1.5"},
		{file: "toa5.dat", want: "airt_avg{} 01-01T01:00=3.5 01-01T02:00=3.25; record{} 01-01T01:00=0 01-01T02:00=1"},
		{file: "openmeteo-offset.csv", asks: "--zone=+01:00 or --zone=Europe/Paris", options: Options{Times: zone(t, "+01:00")},
			want: "temperature_2m%20%28%C2%B0c%29{} 01-12T23:00=5.3 01-13=4.1"},
		{file: "r-rownames.txt", want: "power{} 02-01=0.326 02-01T00:01=0.324"},
		{file: "ymd-columns.csv", want: "temp{} 01-13=-3.5 01-13T01:00=-4.0"},
		{file: "date-and-hour.csv", want: "temp{} 01-13=-3.5 01-13T01:00=-4.0 01-14=-2.0"},
		{file: "yearly.csv", want: "anomaly{} 2024-01-01=1.28 2025-01-01=1.19"},
		{file: "camel-epoch.csv", want: "value{deviceid=d1} 01-01=3.5 01-01T00:01=4.5"},
		{file: "epoch-exponent.csv", want: "v{} 01-01=1 01-01T00:01:00.5=2"},
		{file: "hobo-zone-header.csv", want: "temp%2C%20%C2%B0c{} 03-18T12:00=18.5 03-18T12:15=18.25"},
		{file: "influx-retention-policy.lp", want: "m.v{db=d} 01-01=1.0"},
		{file: "v2-empty-page.parquet", want: "temp{} 01-01=1.5 01-01T01:00=2.5"},
		{file: "float16.parquet", want: "h{} 01-01=1.5 01-01T01:00=2.0"},
		{file: "point-without-time.gpx", want: "gpx.track{track=a} 03-19T15:00=1 03-19T15:00:01=1"},
		{file: "export.jsonl", want: "temp{room=hall} 01-01=1.5"},
		{file: "workbook.xlsx", want: "temp{} 01-01=1.5 01-01T01:00=2.5"},
	} {
		path := filepath.Join("testdata", c.file)
		if c.asks != "" {
			_, err := read(t, "", Options{}, path)
			assert.ErrorContains(t, err, c.asks, c.file)
		}
		got, err := read(t, "", c.options, path)
		assert.NoError(t, err, c.file)
		assert.Equal(t, c.want, brief(t, got), c.file)
	}
}

// each requires that each text gives its points, without a flag.
func each(t *testing.T, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		got, err := read(t, text, Options{})
		assert.NoError(t, err, text)
		assert.Equal(t, want, brief(t, got), text)
	}
}

func TestTimesInPartsAndUnderAnyName(t *testing.T) {
	const want = "a{} 01-13T09:05=1"
	wants := map[string]string{}
	for _, text := range []string{
		"Year,Month,Day,Hour,Minute,a\n2026,Jan,13,9,5,1",
		"a;Jahr;Monat;Tag;Uhrzeit\n1;2026;01;13;09:05",
		"#YY  MM DD hh mm a\n#yr  mo dy hr mn m/s\n2026 01 13 09 05  1 \n",
		"year,doy,hhmm,a\n2026,13,905,1",
		"date,time,a\n20260113,0905,1",
		"date,time,a\n2026-01-13 00:00:00,09:05,1",
		"Date,Hour (UTC+1),a\n2026-01-13,1005,1",
		"Date (YY.MM.DD),Time,a\n26.01.13,09:05,1",
		"2026-02-01,\ntime,a\n2026-01-13 09:05,1",
		"tz_cd,datetime,a\n6s,20d,14n\nUTC+1,2026-01-13 10:05,1",
		"a,x\n1,1768295100000",
		"created_at,a\n2026-01-13 09:05:00 UTC,1",
		"time,a\nUTC+01:00,°C\n2026-01-13 10:05,1",
		"Time zone,America/New_York\nStart,2026-01-01\nEnd,2026-02-01\nSerial,12345678\ntime,a\n2026-01-13 04:05,1",
		"Site,Time Zone,Height\nMast,-7,10\ntime,a\n2026-01-13 02:05,1",
		"# timezone: UTC+1\n# time,a\n2026-01-13 10:05,1\n\nLegend, 2nd edition\na: the level in 1 m\n",
	} {
		wants[text] = want
	}
	wants["date,hour\n46023.5,12"] = "hour{} 01-01T12:00=12"
	wants["# STN,YYYYMMDD,   HH,a\n260,19510101,1,1\n260,19510101,2,1"] = "a{stn=260} 1951-01-01T01:00=1 1951-01-01T02:00=1"
	wants["year,mm\n2026,640"] = "mm{} 01-01=640"
	wants["date,min,max\n2026-01-13,3,9"] = "max{} 01-13=9; min{} 01-13=3"
	wants["date,hour,a\n2026-01-13,24,1"] = "a{} 01-14=1"
	wants["time,10,20\nDepth,1,2\n2026-01-13,3,4"] = "10{} 01-13=3; 20{} 01-13=4"
	wants["time,Temp,Temp\n,Min,Max\n2026-01-13,3,4"] = "temp%20max{} 01-13=4; temp%20min{} 01-13=3"
	each(t, wants)
}

func TestWhichColumnsTellSeriesApart(t *testing.T) {
	each(t, map[string]string{
		"time,a,wo\n2026-01-01,1,x\n2026-01-02,2,z\n2026-01-03,3,x":                  "a{wo=x} 01-01=1 01-03=3; a{wo=z} 01-02=2",
		"time,device_id,a\n2026-01-01,7,1\n2026-01-02,8,2":                           "a{device_id=7} 01-01=1; a{device_id=8} 01-02=2",
		"id,time,a\n7,2026-01-01,1\n8,2026-01-02,2":                                  "a{} 01-01=1 01-02=2; id{} 01-01=7 01-02=8",
		"time,a,status\n2026-01-01,1,good\n2026-01-02,2,good":                        "a{} 01-01=1 01-02=2; status{} 01-01='good' 01-02='good'",
		"time,a,pump\n2026-01-01,1,on\n2026-01-02,2,on":                              "a{} 01-01=1 01-02=2; pump{} 01-01='on' 01-02='on'",
		"time,colour\n2026-01-01,red\n2026-01-02,red":                                "colour{} 01-01='red' 01-02='red'",
		"time,room,door\n2026-01-01,x,ajar\n2026-01-02,x,ajar":                       "door{room=x} 01-01='ajar' 01-02='ajar'",
		"time,sensor,state\n2026-01-01,x,1.5\n2026-01-02,z,on\n2026-01-03,z,unknown": "state{sensor=x} 01-01=1.5; state{sensor=z} 01-02='on' 01-03='unknown'",
		"time,lat,lon\n2026-01-01,5541.31,1234.92":                                   "lat{} 01-01=5541.31; lon{} 01-01=1234.92",
		"time,RowID,a\n2026-01-01,1,1\n2026-01-02,1,2":                               "a{} 01-01=1 01-02=2; rowid{} 01-01=1 01-02=1",
		"time,user,temp_room,device_error_code\n2026-01-01,1,2,3\n2026-01-02,1,2,3":  "device_error_code{} 01-01=3 01-02=3; temp_room{} 01-01=2 01-02=2; user{} 01-01=1 01-02=1",
		"start,end,value\n2026-01-01,2026-01-02,1":                                   "end{} 01-01='2026-01-02'; value{} 01-01=1",
		"time,ip\n2026-01-01,192.168.100.201\n2026-01-02,10.100.100.202":             "ip{} 01-01='192.168.100.201' 01-02='10.100.100.202'",
		"time;n\n2026-01-01;101.102.103\n2026-01-02;1.234,5":                         "n{} 01-01=1.01102103E8 01-02=1234.5",
	})

	// Each of these shows what its column is only after the sample.
	series := func(name func(i int) string) int {
		text := "time,a,x\n"
		for i := range 4 * sampleRows {
			text += fmt.Sprintf("%d,1.5,%s\n", 1767225600+i, name(i))
		}
		got, err := read(t, text, Options{})
		require.NoError(t, err)
		return strings.Count(brief(t, got), "a{")
	}
	assert.Equal(t, 2, series(func(i int) string { return fmt.Sprint("block", i/(2*sampleRows)) }))
	assert.Equal(t, sampleRows+1, series(func(i int) string { return fmt.Sprint("turn", i%(sampleRows+1)) }))
	assert.Equal(t, 1, series(func(i int) string { return []string{"NW", "SE", "calm"}[i/(sampleRows+1)%3] }))
}

func TestJSONAsDevicesWriteIt(t *testing.T) {
	each(t, map[string]string{
		`{"ts":1767225600,"a":3,"env":{"b":"1.5"}}` + "\n" + `{"a":1.234,"c":null,"on":true,"ts":1767312000}`: "a{} 01-01=3.0 01-02=1.234; env.b{} 01-01=1.5; on{} 01-02=T",
		`{"time":"2026-01-01","a":NaN,"b":-Infinity,"c":Infinity}`:                                            "a{} 01-01=NaN; b{} 01-01=-Infinity; c{} 01-01=Infinity",
		`[ {"time":"2026-01-01","tags":{"Host":"x"},"a":[1]} ]`:                                               "a{Host=x} 01-01='%5B1%5D'",
		`{"time":"2026-01-01T00:00:00Z","class":"A","labels":{},"value":"1"}`:                                 "A{} 01-01='1'",
	})
}

func TestInfluxDBsFiles(t *testing.T) {
	each(t, map[string]string{
		"#datatype,string,long,dateTime:RFC3339,long,string,string\r\n,result,table,_time,_value,_field,_measurement\r\n,,0,2026-01-01T00:00:00Z,1,n,m\r\n\r\n" +
			"#group,false,false,false,true,true,false,false\n#datatype,string,long,dateTime:RFC3339,string,string,string,boolean\n#default,,,,m,,,\n" +
			",result,table,_time,_measurement,k,s,b\n,,1,2026-01-01T00:00:00Z,,v,12,true\n": "m.b{k=v} 01-01=T; m.n{} 01-01=1; m.s{k=v} 01-01='12'",
		",result,table,_time,_value,_field,_measurement,k\n,_result,0,2026-01-01T00:00:00Z,1,n,m,v":        "m.n{k=v} 01-01=1.0",
		"#datatype measurement,tag,long,ignored,dateTime:number\nm,k,n,x,t\ncpu,v,1,2,1767225600000000000": "cpu.n{k=v} 01-01=1",
		"# INFLUXDB EXPORT: x\n# DDL\n" + strings.Repeat("CREATE DATABASE \"a b\" WITH NAME week\n", 30) +
			"# DML\n# CONTEXT-DATABASE:a b\n# CONTEXT-RETENTION-POLICY:week\nm,db=x s=\"1\n# CONTEXT-DATABASE:no\",u=2u 0\n": "m.s{db=x,influx_db=a%20b,rp=week} " +
			"1970-01-01='1%0A%23%20CONTEXT-DATABASE%3Ano'; m.u{db=x,influx_db=a%20b,rp=week} 1970-01-01=2",
	})
}

func TestWorkbooks(t *testing.T) {
	book := excelize.NewFile()
	style := func(code string) int {
		id, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, err)
		return id
	}
	require.NoError(t, book.SetCellValue("Sheet1", "A1", "About this file"))
	for i, name := range []string{"North", "South"} {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(name, "B1", &[]any{"Readings"}))
		require.NoError(t, book.SetSheetRow(name, "B3", &[]any{"Day", "At", "Level", "Code", "Open"}))
		require.NoError(t, book.SetSheetRow(name, "B4", &[]any{46023, 0.5, 1.234 + float64(i), "007", true}))
		require.NoError(t, book.SetSheetRow(name, "B6", &[]any{46024, 0.25}))
		require.NoError(t, book.SetCellDefault(name, "D6", "0.30000000000000004"))
		require.NoError(t, book.SetSheetRow(name, "B7", &[]any{"Total", nil, 3}))
		require.NoError(t, book.SetCellStyle(name, "B4", "B6", style("d/m/yy")))
		require.NoError(t, book.SetCellStyle(name, "C4", "C6", style("h:mm AM/PM")))
		require.NoError(t, book.SetCellStyle(name, "D4", "D6", style(`0.0 "m"`)))
	}
	saved := func() string {
		data, err := book.WriteToBuffer()
		require.NoError(t, err)
		return data.String()
	}
	got, err := read(t, saved(), Options{Sheet: "south", Decimal: ','})
	require.NoError(t, err)
	require.Equal(t, "code{} 01-01T12:00='007'; level{} 01-01T12:00=2.234 01-02T06:00=0.30000000000000004; open{} 01-01T12:00=T", brief(t, got))

	from1904 := true
	require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	got, err = read(t, saved(), Options{Roles: map[string]Role{"code": Ignore, "level": Ignore}})
	require.NoError(t, err)
	require.Equal(t, "open{sheet=North} 2030-01-02T12:00=T; open{sheet=South} 2030-01-02T12:00=T", brief(t, got))
}

// written saves files, given as pairs of a path and a text, and returns their paths.
func written(t *testing.T, pairs ...string) (paths []string) {
	dir := t.TempDir()
	for pair := range slices.Chunk(pairs, 2) {
		path := filepath.Join(dir, pair[0])
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(pair[1]), 0o600))
		paths = append(paths, path)
	}
	return paths
}

func TestWhatAPathSays(t *testing.T) {
	const text = "time,value\n2026-01-01,1\n"
	var table bytes.Buffer
	type sample struct {
		Time  time.Time `parquet:"time"`
		Tries []int64   `parquet:"tries,list"`
		Level int64     `parquet:"level"`
	}
	require.NoError(t, parquet.Write(&table, []sample{{time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), []int64{4, 5}, 1}}))
	paths := written(t, "Speed_6.csv", text, "x=1/data/site=a%2Fb/year=2026/dt=2026-01-01/0.csv", text, "lists", table.String())
	got, err := read(t, "", Options{}, paths...)
	require.NoError(t, err)
	require.Equal(t, "Speed_6{} 01-01=1; level{} 01-01=1; value{site=a%2Fb} 01-01=1", brief(t, got))
}

func TestABadCellCostsOnlyItself(t *testing.T) {
	im, err := Open(strings.NewReader("time,lat,lon,a,b\n2026-01-01,1,1,1,?\n2026-01-02,1,1,oops,2\n2026-01-03,99,1,3,-9.0\nnever,1,1,4,4\n"), Options{Missing: []string{"-9"}}, "-")
	require.NoError(t, err)
	defer im.Close()
	var bad []string
	var got transcript
	require.NoError(t, im.Check(t.Context(), ignoreBad))
	require.NoError(t, im.Read(t.Context(), &got, func(row *BadRow) error {
		bad = append(bad, fmt.Sprint(row.Place, " ", row.Partly))
		return nil
	}))
	require.Equal(t, "a{} 01-01=1 01-03=3; b{} 01-02=2.0", brief(t, string(got)))
	require.Equal(t, []string{"line 3 true", "line 4 true", "line 5 false"}, bad)
	require.Equal(t, []string{`standard input: 2 cells stand for a missing value ("?", "-9.0")`}, im.Notes())
}

func TestAnHourThatOccursTwiceGoesByEachSeries(t *testing.T) {
	rows := []string{"01:00,x,1", "01:00,z,1", "02:00,x,2", "02:00,z,2", "02:00,x,3", "02:00,z,3", "03:00,x,4", "03:00,z,4"}
	o := Options{Times: zone(t, "Europe/Paris")}
	o.Times.Twice = "order"
	for range 2 {
		got, err := read(t, "time,site,a\n2026-10-25 "+strings.Join(rows, "\n2026-10-25 "), o)
		require.NoError(t, err)
		lines := slices.Sorted(strings.Lines(got))
		const hours = " 10-24T23:00=1 10-25=2 10-25T01:00=3 10-25T02:00=4"
		require.Equal(t, "a{site=x}"+hours+"; a{site=z}"+hours, brief(t, strings.Join(lines, "")))
		slices.Reverse(rows)
	}
}
