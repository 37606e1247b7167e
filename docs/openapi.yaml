openapi: 3.1.0
info:
  title: Weft
  version: v0
  license: {name: Apache 2.0, identifier: Apache-2.0}
  description: |
    The HTTP API of a standalone server, or of any Egress of a cluster.

    - A token belongs to one app, and sees no other's series. Each operation lists the scope that it needs.
    - A 2xx to a write means that the points are durable, and that every later read sees them.
      A request that got a 5xx or no answer is safe to send again.
    - Times are microseconds since 1970, but for those of InfluxDB, Prometheus, OpenTelemetry and OpenTSDB, which keep their own.
    - A reply that fails after its first byte aborts the connection, so a short one never looks whole.
    - A body may be gzipped (`Content-Encoding: gzip`), but for Prometheus's, which is snappy.
    - Where an operation has both a GET and a POST form, the POST also takes the GET's parameters in its address.
    - Each of OpenTSDB's paths also answers with a final slash, and under `/api/v1` in place of `/api`.
      A GET to one stands for the method that `method_override` names.
servers:
  - url: http://127.0.0.1:8080
tags:
  - {name: Writing}
  - {name: Reading}
  - {name: Scripts}
  - {name: Erasing}
  - {name: Upkeep}
  - {name: InfluxDB}
  - {name: Prometheus}
  - {name: OpenTelemetry}
  - {name: OpenTSDB}
  - {name: Server}

paths:
  /api/v0/update:
    post:
      operationId: update
      tags: [Writing]
      summary: Write points
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      description: A request with a mistake stores nothing. The last write to a timestamp wins.
      parameters:
        - $ref: "#/components/parameters/Now"
        - $ref: "#/components/parameters/Timeshift"
        - $ref: "#/components/parameters/Attributes"
      requestBody: {$ref: "#/components/requestBodies/Points"}
      responses:
        "200": {description: The points are durable.}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverLimit"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/update/{token}:
    post:
      operationId: updateWithToken
      tags: [Writing]
      summary: Write points, with the token in the address
      security: []
      description: For a device that cannot set a header. The token needs the scope `write`.
      parameters:
        - {name: token, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/Now"
        - $ref: "#/components/parameters/Timeshift"
        - $ref: "#/components/parameters/Attributes"
      requestBody: {$ref: "#/components/requestBodies/Points"}
      responses:
        "200": {description: The points are durable.}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverLimit"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/meta:
    post:
      operationId: meta
      tags: [Writing]
      summary: Set attributes
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      description: Series that are not known are ignored.
      parameters:
        - $ref: "#/components/parameters/Attributes"
      requestBody:
        content:
          text/plain:
            schema: {type: string, description: "Lines of `class{labels}{attributes}`."}
            example: "temperature{room=kitchen}{unit=celsius}\n"
      responses:
        "200": {description: The attributes are durable.}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverLimit"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/streamupdate:
    get:
      operationId: streamUpdate
      tags: [Writing]
      summary: Write points on a WebSocket
      security: []
      description: The token travels in a message. See websockets.md.
      responses:
        "101": {description: The socket is open.}
        "400": {$ref: "#/components/responses/Invalid"}
        "426": {$ref: "#/components/responses/UpgradeRequired"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v0/fetch:
    get:
      operationId: fetch
      tags: [Reading]
      summary: Read points, newest first
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      description: Give `start` and `end`, one of them and `timespan`, or `end` and `count`.
      parameters:
        - {name: selector, in: query, description: "One or more, separated by spaces. Required unless `uuid` is given.", schema: {$ref: "#/components/schemas/Selector"}}
        - {name: uuid, in: query, schema: {$ref: "#/components/schemas/UUIDs"}}
        - {name: labelsonly, in: query, description: "With one selector, leave out the series that match only by attribute.", schema: {$ref: "#/components/schemas/Flag"}}
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/end"
        - $ref: "#/components/parameters/stop"
        - $ref: "#/components/parameters/now"
        - $ref: "#/components/parameters/timespan"
        - $ref: "#/components/parameters/count"
        - $ref: "#/components/parameters/skip"
        - $ref: "#/components/parameters/step"
        - $ref: "#/components/parameters/timestep"
        - $ref: "#/components/parameters/sample"
        - $ref: "#/components/parameters/boundary.pre"
        - $ref: "#/components/parameters/boundary.post"
        - $ref: "#/components/parameters/dedup"
        - {name: outline, in: query, schema: {$ref: "#/components/schemas/Outline"}}
        - {name: track, in: query, description: Make the outline of the positions., schema: {$ref: "#/components/schemas/Flag"}}
        - {name: format, in: query, schema: {enum: [text, fulltext, exact, json, csv, tsv, fulltsv, arrow, raw, wrapper, pack, "null"]}}
        - $ref: "#/components/parameters/showattr"
        - $ref: "#/components/parameters/suffix"
        - $ref: "#/components/parameters/maxsize"
        - $ref: "#/components/parameters/chunksize"
        - {name: unpack, in: query, description: "Read each value as a wrapper, and answer with the points inside.", schema: {$ref: "#/components/schemas/Flag"}}
        - $ref: "#/components/parameters/gskip"
        - $ref: "#/components/parameters/gcount"
        - $ref: "#/components/parameters/activeafter"
        - $ref: "#/components/parameters/quietafter"
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/showerrors"
      responses:
        "200": {$ref: "#/components/responses/Points"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: fetchByForm
      tags: [Reading]
      summary: Read points, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Fetch"}}
      responses:
        "200": {$ref: "#/components/responses/Points"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/find:
    get:
      operationId: find
      tags: [Reading]
      summary: List series
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - {name: selector, in: query, description: "One or more, separated by spaces. Required unless `uuid` is given.", schema: {$ref: "#/components/schemas/Selector"}}
        - {name: uuid, in: query, schema: {$ref: "#/components/schemas/UUIDs"}}
        - {name: format, in: query, schema: {enum: [text, json, warpscript, count]}}
        - $ref: "#/components/parameters/showattr"
        - {name: showuuid, in: query, description: Add each series' id as the attribute `.uuid`., schema: {$ref: "#/components/schemas/Flag"}}
        - {name: limit, in: query, description: Another name for `gcount`., schema: {$ref: "#/components/schemas/Long"}}
        - $ref: "#/components/parameters/gskip"
        - $ref: "#/components/parameters/gcount"
        - $ref: "#/components/parameters/activeafter"
        - $ref: "#/components/parameters/quietafter"
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/showerrors"
      responses:
        "200": {$ref: "#/components/responses/Series"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: findByForm
      tags: [Reading]
      summary: List series, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Find"}}
      responses:
        "200": {$ref: "#/components/responses/Series"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/search:
    get:
      operationId: search
      tags: [Reading]
      summary: Find series by words, and count them by class
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      description: The parameters may also be posted as a form.
      parameters:
        - {name: selector, in: query, required: true, description: "One or more, separated by spaces.", schema: {type: string}, example: "~.*{}"}
        - {name: word, in: query, description: "Part of a class or of a value, in any letter case. `*` is any text.", schema: {type: array, maxItems: 8, items: {type: string}}}
        - {name: reserved, in: query, description: "Take the classes that start with `.tsdb:` too.", schema: {$ref: "#/components/schemas/Flag"}}
        - {name: class, in: query, description: List only the series of this one., schema: {type: string}}
        - $ref: "#/components/parameters/consistency"
      responses:
        "200":
          description: The counts, with the first classes and series by name.
          content:
            application/json:
              schema:
                type: object
                required: [series, classCount, classes, listed]
                properties:
                  series: {$ref: "#/components/schemas/Long"}
                  classCount: {type: integer}
                  classes: {type: array, items: {type: object, required: [name, series], properties: {name: {type: string}, series: {$ref: "#/components/schemas/Long"}}}}
                  listed: {type: array, items: {$ref: "#/components/schemas/Series"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/complete:
    get:
      operationId: complete
      tags: [Reading]
      summary: Complete a class, a label's key or its value
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      description: The parameters may also be posted as a form.
      parameters:
        - {name: of, in: query, required: true, schema: {enum: [class, key, value]}, example: class}
        - {name: key, in: query, description: "The label, for `of=value` alone.", schema: {type: string}}
        - {name: prefix, in: query, schema: {type: string}}
        - {name: selector, in: query, description: Look only among the series that match., schema: {$ref: "#/components/schemas/Selector"}}
        - $ref: "#/components/parameters/consistency"
      responses:
        "200":
          description: The first names that start with the prefix, sorted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Strings"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/cardinality:
    get:
      operationId: cardinality
      tags: [Reading]
      summary: Count the series by class and by label
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - {name: selector, in: query, description: All series unless given., schema: {$ref: "#/components/schemas/Selector"}}
        - {name: top, in: query, description: How many classes and labels to list., schema: {type: integer, default: 10}}
        - $ref: "#/components/parameters/gskip"
        - $ref: "#/components/parameters/gcount"
        - $ref: "#/components/parameters/activeafter"
        - $ref: "#/components/parameters/quietafter"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200":
          description: The counts.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Cardinality"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/splits:
    get:
      operationId: splits
      tags: [Reading]
      summary: Cut a read into splits of about equal size
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - {name: selector, in: query, required: true, description: "One or more, separated by spaces.", schema: {$ref: "#/components/schemas/Selector"}}
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/end"
        - {name: whole, in: query, description: Never cut a series., schema: {$ref: "#/components/schemas/Flag"}}
        - {name: points, in: query, description: About the most points in a split., schema: {type: integer, minimum: 1000, default: 5000000}}
        - {name: parts, in: query, description: About the fewest splits wanted., schema: {type: integer, minimum: 1}}
        - {name: ttl, in: query, description: "How long they last: a day unless given, and at most 30.", schema: {$ref: "#/components/schemas/Duration"}}
        - $ref: "#/components/parameters/gskip"
        - $ref: "#/components/parameters/gcount"
        - $ref: "#/components/parameters/activeafter"
        - $ref: "#/components/parameters/quietafter"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/Splits"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: splitsByForm
      tags: [Reading]
      summary: Cut a read into splits, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Splits"}}
      responses:
        "200": {$ref: "#/components/responses/Splits"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/sfetch:
    post:
      operationId: fetchSplits
      tags: [Reading]
      summary: Read splits
      security: []
      description: |
        A split is its own credential. The defaults are all of the split, `format=wrapper` and `showerrors`.
        The range and the sampling may also come as Warp 10's headers, such as `X-Warp10-Start` and `X-Warp10-Preboundary`.
      parameters:
        - name: macro
          in: query
          description: WarpScript that each series goes through. It needs a token wherever /api/v0/exec does.
          schema: {type: string, examples: ["[ SWAP bucketizer.mean 0 1 h 0 ] BUCKETIZE"]}
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/end"
        - $ref: "#/components/parameters/stop"
        - $ref: "#/components/parameters/now"
        - $ref: "#/components/parameters/timespan"
        - $ref: "#/components/parameters/count"
        - $ref: "#/components/parameters/skip"
        - $ref: "#/components/parameters/step"
        - $ref: "#/components/parameters/timestep"
        - $ref: "#/components/parameters/sample"
        - $ref: "#/components/parameters/boundary.pre"
        - $ref: "#/components/parameters/boundary.post"
        - $ref: "#/components/parameters/dedup"
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/showattr"
        - $ref: "#/components/parameters/suffix"
        - $ref: "#/components/parameters/maxsize"
        - $ref: "#/components/parameters/chunksize"
        - $ref: "#/components/parameters/consistency"
        - $ref: "#/components/parameters/showerrors"
      requestBody:
        required: true
        content:
          text/plain:
            schema: {type: string, description: "Lines of /api/v0/splits, with or without host and region."}
      responses:
        "200": {$ref: "#/components/responses/Points"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/follow:
    get:
      operationId: follow
      tags: [Reading]
      summary: Read the points written after a position
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      description: It takes a POST form too. See parallel.md.
      parameters:
        - {name: selector, in: query, required: true, schema: {$ref: "#/components/schemas/Selector"}}
        - {name: after, in: query, description: "An earlier reply's `X-Weft-Position`. Without it, the present.", schema: {type: string}}
        - {name: part, in: query, description: "Which of the `parts` to follow, from 0.", schema: {type: integer, minimum: 0, default: 0}}
        - {name: parts, in: query, description: How many clients share the series., schema: {type: integer, minimum: 1, default: 1}}
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/showattr"
        - $ref: "#/components/parameters/showerrors"
      responses:
        "200":
          description: The points, in the `format` asked for. Those of a series come oldest first.
          headers:
            X-Weft-Position: {required: true, description: The `after` of the next request., schema: {type: string}}
            X-Weft-More: {required: true, description: Whether more of the log waits already., schema: {type: boolean}}
            X-Weft-Repeats: {required: true, description: "Whether the log had been trimmed, so that older points come too.", schema: {type: boolean}}
          content:
            text/plain: {}
            application/json: {}
            application/vnd.apache.arrow.stream: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/plasma:
    get:
      operationId: plasma
      tags: [Reading]
      summary: Subscribe to points on a WebSocket
      security: []
      description: Tokens travel in messages. See websockets.md.
      responses:
        "101": {description: The socket is open.}
        "400": {$ref: "#/components/responses/Invalid"}
        "426": {$ref: "#/components/responses/UpgradeRequired"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v0/apply:
    post:
      operationId: apply
      tags: [Scripts]
      summary: Run a macro on some points, and store nothing
      security: [{header: []}, {bearer: []}, {basic: []}, {}]
      parameters:
        - name: macro
          in: query
          required: true
          description: WarpScript that finds the series on the stack, as one list. It needs a token wherever /api/v0/exec does.
          schema: {type: string, examples: ["[ SWAP 2 mapper.mul 0 0 0 ] MAP"]}
        - $ref: "#/components/parameters/format"
        - $ref: "#/components/parameters/showattr"
      requestBody: {$ref: "#/components/requestBodies/Points"}
      responses:
        "200": {$ref: "#/components/responses/Points"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/exec:
    post:
      operationId: exec
      tags: [Scripts]
      summary: Run a WarpScript
      security: [{header: []}, {bearer: []}, {basic: []}, {}]
      description: |
        The tokens that a script reads and writes with are inside it. To run one at all, a caller that is not a program on the server's machine,
        such as another site's web page or a proxy's client,
        needs a valid token of any scope, in a header or as a string in the script; `--script-anonymous` changes that.
      parameters:
        - $ref: "#/components/parameters/Timebox"
        - $ref: "#/components/parameters/Capabilities"
        - $ref: "#/components/parameters/ExposeHeaders"
        - $ref: "#/components/parameters/TokenVariable"
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200": {$ref: "#/components/responses/Stack"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/ScriptFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/exec/{variables}:
    post:
      operationId: execWithVariables
      tags: [Scripts]
      summary: Set variables, then run a WarpScript
      security: [{header: []}, {bearer: []}, {basic: []}, {}]
      parameters:
        - name: variables
          in: path
          required: true
          description: "`name=WarpScript`. Further segments set further variables."
          schema: {type: string, examples: [days=7]}
        - $ref: "#/components/parameters/Timebox"
        - $ref: "#/components/parameters/Capabilities"
        - $ref: "#/components/parameters/ExposeHeaders"
        - $ref: "#/components/parameters/TokenVariable"
      requestBody: {$ref: "#/components/requestBodies/Script"}
      responses:
        "200": {$ref: "#/components/responses/Stack"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/ScriptFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v0/delete:
    get:
      operationId: delete
      tags: [Erasing]
      summary: Delete series or a range of time, without a receipt
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: Give `start` and `end`, or `deleteall`. An unknown or repeated parameter is refused.
      parameters:
        - {name: selector, in: query, required: true, description: Only one., schema: {$ref: "#/components/schemas/Selector"}}
        - $ref: "#/components/parameters/start"
        - $ref: "#/components/parameters/end"
        - {name: deleteall, in: query, description: Delete the series themselves., schema: {$ref: "#/components/schemas/Flag"}}
        - {name: dryrun, in: query, description: Only list them., schema: {$ref: "#/components/schemas/Flag"}}
        - {name: minage, in: query, schema: {const: 0}}
        - $ref: "#/components/parameters/gskip"
        - $ref: "#/components/parameters/gcount"
        - $ref: "#/components/parameters/activeafter"
        - $ref: "#/components/parameters/quietafter"
        - $ref: "#/components/parameters/showerrors"
      responses:
        "200": {$ref: "#/components/responses/Deleted"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Held"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: deleteByForm
      tags: [Erasing]
      summary: Delete, with the parameters in a form
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/Delete"}}
      responses:
        "200": {$ref: "#/components/responses/Deleted"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Held"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/erasures:
    get:
      operationId: listErasures
      tags: [Erasing]
      summary: List the app's receipts, oldest first
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: A token with labels sees only its own.
      parameters:
        - {name: ref, in: query, description: Only those that were made with this reference., schema: {type: string}}
      responses:
        "200":
          description: The receipts.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Receipt"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: erase
      tags: [Erasing]
      summary: Erase series or a range of time, with a signed receipt
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/ErasureRequest"}}
      responses:
        "200":
          description: What a dry run matches.
          content:
            application/json: {schema: {$ref: "#/components/schemas/ErasurePreview"}}
        "202":
          description: The data is hidden. The receipt goes on to `removed` and `purged`.
          headers:
            Location: {required: true, description: The receipt's path., schema: {type: string}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Receipt"}}
          links:
            receipt: {operationId: showErasure, parameters: {id: $response.body#/id}}
            block: {operationId: liftBlock, parameters: {id: $response.body#/id}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {description: "A legal hold is on some of it, the id has been used or withdrawn, or the cluster is being upgraded. This request erased nothing.", content: {text/plain: {}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/erasures/{id}:
    delete:
      operationId: withdrawErasure
      tags: [Erasing]
      summary: Settle a request that got no answer
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/ErasureID"
      responses:
        "200":
          description: No erasure has that id, and none ever will.
          content:
            application/json: {schema: {type: object, required: [id, withdrawn], properties: {id: {type: string}, withdrawn: {type: boolean}}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {description: "The erasure is recorded, and goes on by itself.", content: {text/plain: {}}}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    get:
      operationId: showErasure
      tags: [Erasing]
      summary: Show a receipt in its latest state
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/ErasureID"
      responses:
        "200":
          description: The receipt.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Receipt"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/erasures/chain:
    get:
      operationId: erasureChain
      tags: [Erasing]
      summary: Stream every signed entry of the app's chain
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: Needs a token without labels.
      responses:
        "200":
          description: A Receipt on each line, one for each state that each erasure has reached.
          content:
            application/jsonl: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/erasures/ledger:
    get:
      operationId: ledger
      tags: [Upkeep]
      summary: Stream what a new deployment must know so that a backup brings nobody back
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      responses:
        "200":
          description: Every app's erasures, blocks, holds and revocations, sealed with the key ring.
          content:
            application/octet-stream: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/blocks:
    get:
      operationId: listBlocks
      tags: [Erasing]
      summary: List the blocks, which drop later writes to what was erased
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      responses:
        "200":
          description: The blocks.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Block"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/blocks/{id}:
    get:
      operationId: showBlock
      tags: [Erasing]
      summary: Show a block, and those that may drop the same points
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/ErasureID"
      responses:
        "200":
          description: The block.
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/Block"}
                  - type: object
                    required: [overlaps, overlapping]
                    properties:
                      overlaps: {type: integer, description: How many other blocks may drop some of the same points.}
                      overlapping: {type: array, description: The first of those that the token sees., items: {$ref: "#/components/schemas/Block"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: liftBlock
      tags: [Erasing]
      summary: Lift a block
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/ErasureID"
      responses:
        "200":
          description: The block that was lifted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Block"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/holds:
    get:
      operationId: listHolds
      tags: [Erasing]
      summary: List the legal holds, oldest first
      security: [{header: [hold]}, {bearer: [hold]}, {basic: [hold]}]
      description: A token with labels sees only those that were made within them.
      responses:
        "200":
          description: The holds.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Hold"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: addHold
      tags: [Erasing]
      summary: Stop erasures, deletes and retention for some points
      security: [{header: [hold]}, {bearer: [hold]}, {basic: [hold]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/HoldRequest"}}
      responses:
        "200":
          description: The hold is in force.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Hold"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/holds/{id}:
    delete:
      operationId: liftHold
      tags: [Erasing]
      summary: Lift a legal hold
      security: [{header: [hold]}, {bearer: [hold]}, {basic: [hold]}]
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The hold that was lifted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Hold"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/audit:
    get:
      operationId: audit
      tags: [Erasing]
      summary: Stream who has read, deleted or changed what
      security: [{header: [audit]}, {bearer: [audit]}, {basic: [audit]}]
      description: Needs a token without labels. The parameters may also be posted as a form.
      parameters:
        - {name: selector, in: query, description: Only the accesses that may have touched such series., schema: {$ref: "#/components/schemas/Selector"}}
        - {name: start, in: query, description: The earliest time of an access., schema: {$ref: "#/components/schemas/Time"}}
        - {name: end, in: query, description: The latest., schema: {$ref: "#/components/schemas/Time"}}
      responses:
        "200":
          description: An Access on each line. One whose action is `tampered` or `gap` says where the trail is not whole.
          content:
            application/jsonl: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/retention:
    get:
      operationId: listRetention
      tags: [Erasing]
      summary: List the app's retention rules, in the order in which they apply
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: Needs a token without labels.
      responses:
        "200":
          description: The rules.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/RetentionRule"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: setRetention
      tags: [Erasing]
      summary: Set or remove a retention rule
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: Needs a token without labels.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/RetentionRequest"}}
      responses:
        "200":
          description: The rules with this change, and what they delete now.
          content:
            application/json: {schema: {$ref: "#/components/schemas/RetentionEffect"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v0/whoami:
    get:
      operationId: whoami
      tags: [Server]
      summary: Show what the caller's own token may do
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200":
          description: Its rights.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/functions:
    get:
      operationId: functions
      tags: [Scripts]
      summary: Describe this server's WarpScript functions
      security: [{header: []}, {bearer: []}, {basic: []}]
      parameters:
        - name: search
          in: query
          description: Words, in any order and form, or a name or its start. Only the functions that match are given, the best first, and at most 60.
          schema: {type: string, maxLength: 256}
          example: hourly mean
      responses:
        "200":
          description: The functions, family by family, or those that `search` finds.
          content:
            application/json:
              schema:
                type: array
                items: {type: object, required: [name, family, signature, help, example, outcome], additionalProperties: {type: string}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/status:
    get:
      operationId: status
      tags: [Upkeep]
      summary: Show the daemons, their lag and the sizes
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      description: It answers while the log or the table is down, and names that among the problems.
      responses:
        "200":
          description: The status.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Status"}}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/compact:
    post:
      operationId: compact
      tags: [Upkeep]
      summary: Flush, pack and compact everything now
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      responses:
        "200":
          description: A line `DONE/TOTAL` after each step. It succeeded if the last two numbers are equal.
          content:
            text/plain: {example: "1/5\n2/5\n3/5\n4/5\n5/5\n"}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/upgrade:
    post:
      operationId: upgrade
      tags: [Upkeep]
      summary: Have a cluster write this release's format
      description: Earlier releases then no longer start on it. It is safe to repeat. A standalone server is at that format already.
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/UpgradeRequest"}}
      responses:
        "200":
          description: Every request from now on finds the format raised.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Upgraded"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/fsck:
    post:
      operationId: fsck
      tags: [Upkeep]
      summary: Check that every cell decodes and belongs to a listed series
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/FsckRequest"}}
      responses:
        "200":
          description: A line with `done` and `total` for each step, one with `problem` for each found, and last one with `summary`.
          content:
            application/jsonl:
              example: |
                {"summary":{"series":1,"cells":1,"points":2,"problems":0,"repaired":0,"resealed":0,"unlistedSeries":0,"unlistedPoints":0}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/backup:
    get:
      operationId: backup
      tags: [Upkeep]
      summary: Stream a backup of every app
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      responses:
        "200":
          description: The backup, sealed with the deployment's key ring. If it leaves damaged points out, the trailer `Weft-Backup-Gaps` counts the gaps.
          content:
            application/octet-stream: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/restore:
    post:
      operationId: restore
      tags: [Upkeep]
      summary: Add a backup or a ledger to the deployment
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      description: Before a backup of another deployment, send that one's ledger.
      parameters:
        - {name: ledger, in: query, description: Accepts that what was erased or revoked after the backup comes back., schema: {const: none}}
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema: {type: string, format: binary, description: A backup or a ledger sealed with this deployment's key ring.}
      responses:
        "200":
          description: What was restored.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Restored"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {description: "The backup needs its ledger, or the cluster is being upgraded. Nothing was changed.", content: {text/plain: {}}}
        "413": {$ref: "#/components/responses/TooLarge"}
        "429": {$ref: "#/components/responses/OverLimit"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/limits:
    get:
      operationId: listLimits
      tags: [Upkeep]
      summary: List the apps' limits
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      responses:
        "200":
          description: The limits.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Limit"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: setLimit
      tags: [Upkeep]
      summary: Set all of an app's limits
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Limit"}}
      responses:
        "200":
          description: Every limit.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Limit"}}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/tokens:
    get:
      operationId: listTokens
      tags: [Upkeep]
      summary: List the tokens that a server has made or seen
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      description: Without parameters it lists those of every app.
      parameters:
        - {name: app, in: query, description: By default the caller's., schema: {type: string}}
        - {name: name, in: query, schema: {type: string}}
        - {name: label, in: query, description: "`key=value`.", schema: {$ref: "#/components/schemas/Strings"}}
        - {name: madeBy, in: query, description: The id of the token that asked for them or for one of their makers., schema: {type: string}}
      responses:
        "200":
          description: A ListedToken on each line.
          content:
            application/jsonl: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
    post:
      operationId: createToken
      tags: [Upkeep]
      summary: Make a token that may do no more than the caller's
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/NewTokenRequest"}}
      responses:
        "200":
          description: The token, which the server does not keep, and its rights.
          content:
            application/json: {schema: {$ref: "#/components/schemas/NewToken"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/tokens/inspect:
    post:
      operationId: inspectToken
      tags: [Upkeep]
      summary: Show what a token may do
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}
      responses:
        "200":
          description: Its rights.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/tokens/revoke:
    post:
      operationId: revokeToken
      tags: [Upkeep]
      summary: End a token, or all that have a name, labels or a maker
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/RevokeRequest"}}
      responses:
        "200":
          description: They are revoked.
          content:
            application/json: {schema: {oneOf: [{$ref: "#/components/schemas/Revoked"}, {$ref: "#/components/schemas/RevokedTokens"}]}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "409": {$ref: "#/components/responses/NotUpgraded"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v0/tokens/adopt:
    post:
      operationId: adoptToken
      tags: [Upkeep]
      summary: Make a string that devices already carry work as a token
      security: [{header: [admin]}, {bearer: [admin]}, {basic: [admin]}]
      description: Without `like`, the scopes `read` and `delete` must be the caller's own, for that app.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/AdoptRequest"}}
      responses:
        "200":
          description: Its rights.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /write:
    post:
      operationId: influxWrite
      tags: [InfluxDB]
      summary: Write line protocol, as to InfluxDB 1
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}, {influxParameter: [write]}]
      description: The class is `measurement.field`. The good lines of a batch are kept, even with a 400.
      parameters:
        - {name: db, in: query, description: Becomes the label `db`., schema: {type: string}}
        - {name: rp, in: query, description: "Becomes the label `rp`, unless it is `autogen`.", schema: {type: string}}
        - $ref: "#/components/parameters/precision"
      requestBody: {$ref: "#/components/requestBodies/LineProtocol"}
      responses:
        "204": {description: The points are durable.}
        "400": {$ref: "#/components/responses/Influx1Error"}
        "403": {$ref: "#/components/responses/Influx1Error"}
        "408": {$ref: "#/components/responses/Influx1Error"}
        "413": {$ref: "#/components/responses/Influx1Error"}
        "429": {$ref: "#/components/responses/Influx1Error"}
        "500": {$ref: "#/components/responses/Influx1Error"}
        "503": {$ref: "#/components/responses/Influx1Error"}
  /api/v2/write:
    post:
      operationId: influxWriteV2
      tags: [InfluxDB]
      summary: Write line protocol, as to InfluxDB 2
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}, {influxParameter: [write]}]
      description: As /write. `org` is ignored.
      parameters:
        - {name: bucket, in: query, description: Becomes the label `db`., schema: {type: string}}
        - $ref: "#/components/parameters/precision"
      requestBody: {$ref: "#/components/requestBodies/LineProtocol"}
      responses:
        "204": {description: The points are durable.}
        "400": {$ref: "#/components/responses/Influx2Error"}
        "403": {$ref: "#/components/responses/Influx2Error"}
        "408": {$ref: "#/components/responses/Influx2Error"}
        "413": {$ref: "#/components/responses/Influx2Error"}
        "429": {$ref: "#/components/responses/Influx2Error"}
        "500": {$ref: "#/components/responses/Influx2Error"}
        "503": {$ref: "#/components/responses/Influx2Error"}
  /query:
    get:
      operationId: influxQuery
      tags: [InfluxDB]
      summary: Answer CREATE DATABASE and SHOW DATABASES, and refuse all other InfluxQL
      description: CREATE DATABASE needs the scope `write`, and is refused with a finite DURATION. SHOW DATABASES lists stored names only with the scope `read`.
      security: [{header: []}, {bearer: []}, {basic: []}, {influxParameter: []}]
      parameters:
        - {name: q, in: query, required: true, schema: {type: string, examples: [CREATE DATABASE telegraf]}}
      responses:
        "200": {$ref: "#/components/responses/InfluxResults"}
        "400": {$ref: "#/components/responses/Influx1Error"}
        "403": {$ref: "#/components/responses/Influx1Error"}
        "500": {$ref: "#/components/responses/Influx1Error"}
        "503": {$ref: "#/components/responses/Influx1Error"}
    post:
      operationId: influxQueryByForm
      tags: [InfluxDB]
      summary: The same, in a form
      security: [{header: []}, {bearer: []}, {basic: []}, {influxParameter: []}]
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded: {schema: {$ref: "#/components/schemas/InfluxQuery"}}
      responses:
        "200": {$ref: "#/components/responses/InfluxResults"}
        "400": {$ref: "#/components/responses/Influx1Error"}
        "403": {$ref: "#/components/responses/Influx1Error"}
        "500": {$ref: "#/components/responses/Influx1Error"}
        "503": {$ref: "#/components/responses/Influx1Error"}
  /ping:
    get:
      operationId: influxPing
      tags: [InfluxDB]
      summary: Answer a client's probe
      security: []
      responses:
        "204":
          description: The server is up.
          headers:
            X-Influxdb-Version: {required: true, schema: {type: string}}
        "503": {$ref: "#/components/responses/Influx1Error"}
  /health:
    get:
      operationId: influxHealth
      tags: [InfluxDB]
      summary: Answer the probe of InfluxDB 2's clients
      security: []
      responses:
        "200":
          description: The server is up.
          content:
            application/json: {schema: {type: object, required: [name, status]}, example: {name: influxdb, status: pass}}
        "503": {$ref: "#/components/responses/Influx1Error"}

  /api/v1/write:
    post:
      operationId: remoteWrite
      tags: [Prometheus]
      summary: Remote write, 1.0 or 2.0
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      description: The class is `__name__`. The good samples of a batch are kept, even with a 400. Native histograms and the metadata of metrics are stored. Exemplars are refused.
      parameters:
        - $ref: "#/components/parameters/Snappy"
      requestBody:
        required: true
        content:
          application/x-protobuf:
            schema: {type: string, format: binary, description: A `prometheus.WriteRequest` in a block of snappy.}
          application/x-protobuf;proto=io.prometheus.write.v2.Request:
            schema: {type: string, format: binary, description: That message in a block of snappy.}
      responses:
        "204":
          description: The samples are durable.
          headers:
            X-Prometheus-Remote-Write-Samples-Written: {required: true, schema: {type: integer}}
            X-Prometheus-Remote-Write-Histograms-Written: {required: true, schema: {type: integer}}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "429": {$ref: "#/components/responses/OverLimit"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /api/v1/read:
    post:
      operationId: remoteRead
      tags: [Prometheus]
      summary: Remote read
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - {name: names, in: query, description: Leave out the series whose names Prometheus 2 refuses., schema: {enum: [legacy]}}
        - $ref: "#/components/parameters/Snappy"
      requestBody:
        required: true
        content:
          application/x-protobuf:
            schema: {type: string, format: binary, description: A `prometheus.ReadRequest` in a block of snappy.}
      responses:
        "200":
          description: Samples in a block of snappy, or streamed chunks, as the request prefers.
          content:
            application/x-protobuf: {}
            application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse: {}
        "400": {$ref: "#/components/responses/Invalid"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408": {$ref: "#/components/responses/TooSlow"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "415": {$ref: "#/components/responses/Unsupported"}
        "500": {$ref: "#/components/responses/Damaged"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /v1/metrics:
    post:
      operationId: otlpMetrics
      tags: [OpenTelemetry]
      summary: Export metrics by OTLP
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      description: Series are named as Prometheus names them. The good data points of a request are kept, and the reply counts the others.
      requestBody: &otlpRequest
        required: true
        content:
          application/x-protobuf:
            schema: {type: string, format: binary, description: An `ExportMetricsServiceRequest`.}
          application/json:
            schema: {type: object, description: That message in OTLP's JSON., properties: {resourceMetrics: {type: [array, "null"], items: {type: object}}}}
      responses: &otlpResponses
        "200":
          description: The data points are durable, but for those that `partialSuccess` counts. It is an `ExportMetricsServiceResponse` in the request's encoding.
          content:
            application/x-protobuf: {}
            application/json:
              schema:
                type: object
                properties:
                  partialSuccess: {type: object, properties: {rejectedDataPoints: {type: string}, errorMessage: {type: string}}}
        default: {$ref: "#/components/responses/OTLPError"}
  /api/v1/otlp/v1/metrics:
    post:
      operationId: otlpMetricsAsPrometheus
      tags: [OpenTelemetry]
      summary: The same, at Prometheus's path
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody: *otlpRequest
      responses: *otlpResponses

  /api/v1/query:
    get:
      operationId: promQuery
      tags: [Prometheus]
      summary: Evaluate PromQL at one time
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - $ref: "#/components/parameters/promQuery"
        - $ref: "#/components/parameters/promTime"
        - $ref: "#/components/parameters/promLookback"
        - $ref: "#/components/parameters/promLimit"
        - $ref: "#/components/parameters/promTimeout"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromOrTsdbError"}
    post:
      operationId: promQueryByForm
      tags: [Prometheus]
      summary: Evaluate PromQL at one time, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [query]
              properties:
                query: {$ref: "#/components/schemas/PromQL"}
                time: {$ref: "#/components/schemas/PromTime"}
                lookback_delta: {$ref: "#/components/schemas/PromDuration"}
                limit: {type: integer, minimum: 0}
                timeout: {$ref: "#/components/schemas/PromDuration"}
                consistency: {enum: [strong, eventual]}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromOrTsdbError"}

  /api/v1/query_range:
    get:
      operationId: promQueryRange
      tags: [Prometheus]
      summary: Evaluate PromQL at each step of a range
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - $ref: "#/components/parameters/promQuery"
        - $ref: "#/components/parameters/promStart"
        - $ref: "#/components/parameters/promEnd"
        - $ref: "#/components/parameters/promStep"
        - $ref: "#/components/parameters/promLookback"
        - $ref: "#/components/parameters/promLimit"
        - $ref: "#/components/parameters/promTimeout"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}
    post:
      operationId: promQueryRangeByForm
      tags: [Prometheus]
      summary: Evaluate PromQL at each step of a range, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [query, start, end, step]
              properties:
                query: {$ref: "#/components/schemas/PromQL"}
                start: {$ref: "#/components/schemas/PromTime"}
                end: {$ref: "#/components/schemas/PromTime"}
                step: {$ref: "#/components/schemas/PromDuration"}
                lookback_delta: {$ref: "#/components/schemas/PromDuration"}
                limit: {type: integer, minimum: 0}
                timeout: {$ref: "#/components/schemas/PromDuration"}
                consistency: {enum: [strong, eventual]}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/series:
    get:
      operationId: promSeries
      tags: [Prometheus]
      summary: List series
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - $ref: "#/components/parameters/promMatch"
        - $ref: "#/components/parameters/promStart"
        - $ref: "#/components/parameters/promEnd"
        - $ref: "#/components/parameters/promLimit"
        - $ref: "#/components/parameters/promTimeout"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}
    post:
      operationId: promSeriesByForm
      tags: [Prometheus]
      summary: List series, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                "match[]": {$ref: "#/components/schemas/Strings"}
                start: {$ref: "#/components/schemas/PromTime"}
                end: {$ref: "#/components/schemas/PromTime"}
                limit: {type: integer, minimum: 0}
                timeout: {$ref: "#/components/schemas/PromDuration"}
                consistency: {enum: [strong, eventual]}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/labels:
    get:
      operationId: promLabels
      tags: [Prometheus]
      summary: List the keys of labels
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - $ref: "#/components/parameters/promMatch"
        - $ref: "#/components/parameters/promStart"
        - $ref: "#/components/parameters/promEnd"
        - $ref: "#/components/parameters/promLimit"
        - $ref: "#/components/parameters/promTimeout"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}
    post:
      operationId: promLabelsByForm
      tags: [Prometheus]
      summary: List the keys of labels, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                "match[]": {$ref: "#/components/schemas/Strings"}
                start: {$ref: "#/components/schemas/PromTime"}
                end: {$ref: "#/components/schemas/PromTime"}
                limit: {type: integer, minimum: 0}
                timeout: {$ref: "#/components/schemas/PromDuration"}
                consistency: {enum: [strong, eventual]}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/label/{name}/values:
    get:
      operationId: promLabelValues
      tags: [Prometheus]
      summary: List the values of a label
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
        - $ref: "#/components/parameters/promMatch"
        - $ref: "#/components/parameters/promStart"
        - $ref: "#/components/parameters/promEnd"
        - $ref: "#/components/parameters/promLimit"
        - $ref: "#/components/parameters/promTimeout"
        - $ref: "#/components/parameters/consistency"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/format_query:
    get:
      operationId: promFormatQuery
      tags: [Prometheus]
      summary: Lay PromQL out
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - $ref: "#/components/parameters/promQuery"
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}
    post:
      operationId: promFormatQueryByForm
      tags: [Prometheus]
      summary: Lay PromQL out, with the parameters in a form
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              properties:
                query: {type: string}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/metadata:
    get:
      operationId: promMetadata
      tags: [Prometheus]
      summary: List the types, help and units of metrics
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      parameters:
        - {name: metric, in: query, description: Only this one., schema: {type: string}}
        - {name: limit, in: query, description: The most metrics. A negative number means no limit., schema: {type: integer}}
        - {name: limit_per_metric, in: query, description: The most entries of each. 0 or less means no limit., schema: {type: integer}}
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/v1/status/buildinfo:
    get:
      operationId: promBuildInfo
      tags: [Prometheus]
      summary: Get the version of the PromQL engine
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}, {parameter: [read]}]
      responses:
        "200": {$ref: "#/components/responses/PromAnswer"}
        default: {$ref: "#/components/responses/PromError"}

  /api/put:
    post:
      operationId: tsdbPut
      tags: [OpenTSDB]
      summary: Write points
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      description: The good points of a batch are kept, even with a 400.
      parameters:
        - {name: summary, in: query, description: Answer with counts., schema: {$ref: "#/components/schemas/Present"}}
        - {name: details, in: query, description: Answer with counts and the bad points., schema: {$ref: "#/components/schemas/Present"}}
        - {name: sync_timeout, in: query, description: Add `timeouts` to the counts. It is always 0., schema: {type: integer}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - {$ref: "#/components/schemas/TsdbPoint"}
                - {type: array, items: {$ref: "#/components/schemas/TsdbPoint"}}
      responses:
        "200":
          description: Every point is durable, and counts were asked for.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbPutCounts"}}
        "204": {description: Every point is durable.}
        "400":
          description: Some points are bad, or the request is.
          content:
            application/json:
              schema:
                anyOf:
                  - {$ref: "#/components/schemas/TsdbPutCounts"}
                  - {$ref: "#/components/schemas/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/v0/puts:
    post:
      operationId: tsdbPutLines
      tags: [OpenTSDB]
      summary: Write points in the format of tsdb import
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        content:
          text/plain:
            schema: {type: string, description: Lines of `metric timestamp value key=value…`.}
            example: "sys.cpu.user 1767225600 42.5 host=a\n"
      responses:
        "200":
          description: The good lines are durable.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbLineCounts"}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/query:
    get:
      operationId: tsdbQuery
      tags: [OpenTSDB]
      summary: Query
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - $ref: "#/components/parameters/tsdbStart"
        - $ref: "#/components/parameters/tsdbEnd"
        - $ref: "#/components/parameters/m"
        - $ref: "#/components/parameters/tsuid"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/use_calendar"
        - $ref: "#/components/parameters/ms"
        - $ref: "#/components/parameters/arrays"
        - $ref: "#/components/parameters/show_query"
        - $ref: "#/components/parameters/show_tsuids"
        - $ref: "#/components/parameters/show_summary"
        - $ref: "#/components/parameters/no_annotations"
        - $ref: "#/components/parameters/global_annotations"
      responses:
        "200": {$ref: "#/components/responses/TsdbResults"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbQueryByBody
      tags: [OpenTSDB]
      summary: Query, in JSON
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      description: With `delete` it needs that scope, and deletes what it matches.
      parameters:
        - $ref: "#/components/parameters/arrays"
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbQuery"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbResults"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "409": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    delete:
      operationId: tsdbDelete
      tags: [OpenTSDB]
      summary: Delete what a query matches
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: The query may be a body instead, as for POST. Without the scope `read` the answer is `[]`.
      parameters:
        - $ref: "#/components/parameters/tsdbStart"
        - $ref: "#/components/parameters/tsdbEnd"
        - $ref: "#/components/parameters/m"
        - $ref: "#/components/parameters/tsuid"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/use_calendar"
        - $ref: "#/components/parameters/ms"
        - $ref: "#/components/parameters/arrays"
        - $ref: "#/components/parameters/show_query"
        - $ref: "#/components/parameters/show_tsuids"
        - $ref: "#/components/parameters/show_summary"
        - $ref: "#/components/parameters/no_annotations"
        - $ref: "#/components/parameters/global_annotations"
      responses:
        "200": {$ref: "#/components/responses/TsdbResults"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "409": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/query/gexp:
    get:
      operationId: tsdbGraphiteExpression
      tags: [OpenTSDB]
      summary: Query with Graphite's functions
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - $ref: "#/components/parameters/tsdbStart"
        - $ref: "#/components/parameters/tsdbEnd"
        - $ref: "#/components/parameters/exp"
        - $ref: "#/components/parameters/timezone"
        - $ref: "#/components/parameters/use_calendar"
        - $ref: "#/components/parameters/ms"
        - $ref: "#/components/parameters/arrays"
        - $ref: "#/components/parameters/show_query"
        - $ref: "#/components/parameters/show_tsuids"
        - $ref: "#/components/parameters/show_summary"
        - $ref: "#/components/parameters/no_annotations"
        - $ref: "#/components/parameters/global_annotations"
      responses:
        "200": {$ref: "#/components/responses/TsdbResults"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/query/exp:
    post:
      operationId: tsdbExpression
      tags: [OpenTSDB]
      summary: Query with expressions over several metrics
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbExpressionQuery"}}
      responses:
        "200":
          description: A table for each output.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbOutputs"}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/query/last:
    get:
      operationId: tsdbLast
      tags: [OpenTSDB]
      summary: Read the newest number of each series
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - {name: timeseries, in: query, schema: {type: array, items: {type: string}, examples: [["sys.cpu.user{host=a}"]]}}
        - {name: resolve, in: query, description: Add the metric and the tags., schema: {$ref: "#/components/schemas/Present"}}
        - {name: back_scan, in: query, description: Look only this many hours back., schema: {type: integer, minimum: 0}}
        - $ref: "#/components/parameters/tsuids"
      responses:
        "200":
          description: The points.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbLastPoint"}}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbLastByBody
      tags: [OpenTSDB]
      summary: Read the newest number of each series, in JSON
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbLastQuery"}}
      responses:
        "200":
          description: The points.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbLastPoint"}}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/suggest:
    get:
      operationId: tsdbSuggest
      tags: [OpenTSDB]
      summary: List the names that start with a text
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - {name: type, in: query, required: true, schema: {enum: [metrics, tagk, tagv]}}
        - {name: q, in: query, schema: {type: string, examples: [sys]}}
        - {name: max, in: query, schema: {type: integer, default: 25}}
      responses:
        "200": {$ref: "#/components/responses/Names"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbSuggestByBody
      tags: [OpenTSDB]
      summary: List the names that start with a text, in JSON
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbSuggest"}}
      responses:
        "200": {$ref: "#/components/responses/Names"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/search/lookup:
    get:
      operationId: tsdbLookup
      tags: [OpenTSDB]
      summary: List series
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - {name: m, in: query, required: true, description: "`*` stands for any name.", schema: {type: string, examples: ["sys.cpu.user{host=*}"]}}
        - {name: limit, in: query, schema: {type: integer, default: 25}}
      responses:
        "200":
          description: The series.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbLookupResults"}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbLookupByBody
      tags: [OpenTSDB]
      summary: List series, in JSON
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbLookup"}}
      responses:
        "200":
          description: The series.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbLookupResults"}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/uid/assign:
    get:
      operationId: tsdbAssign
      tags: [OpenTSDB]
      summary: Register names
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      parameters:
        - {name: metric, in: query, explode: false, schema: {type: array, items: {type: string}, examples: [[sys.cpu.nice]]}}
        - {name: tagk, in: query, explode: false, schema: {$ref: "#/components/schemas/Strings"}}
        - {name: tagv, in: query, explode: false, schema: {$ref: "#/components/schemas/Strings"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAssigned"}
        "400": {$ref: "#/components/responses/TsdbNotAssigned"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbAssignByBody
      tags: [OpenTSDB]
      summary: Register names, in JSON
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbNames"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAssigned"}
        "400": {$ref: "#/components/responses/TsdbNotAssigned"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/annotation:
    get:
      operationId: tsdbAnnotation
      tags: [OpenTSDB]
      summary: Read the annotation that starts at a time
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - $ref: "#/components/parameters/start_time"
        - $ref: "#/components/parameters/annotated"
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotation"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbMergeAnnotation
      tags: [OpenTSDB]
      summary: Save an annotation, keeping the fields left out
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbAnnotation"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotation"}
        "304": {description: It says nothing.}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    put:
      operationId: tsdbReplaceAnnotation
      tags: [OpenTSDB]
      summary: Save an annotation whole
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbAnnotation"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotation"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    delete:
      operationId: tsdbDeleteAnnotation
      tags: [OpenTSDB]
      summary: Delete the annotation that starts at a time
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/start_time"
        - $ref: "#/components/parameters/annotated"
      responses:
        "204": {description: There is none now.}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "409": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/annotations:
    description: But for GET, it is the same as /api/annotation.
    get:
      operationId: tsdbAnnotations
      tags: [OpenTSDB]
      summary: List the global annotations of a range
      security: [{header: [read]}, {bearer: [read]}, {basic: [read]}]
      parameters:
        - $ref: "#/components/parameters/start_time"
        - $ref: "#/components/parameters/end_time"
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotations"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbMergeOneOfAnnotations
      tags: [OpenTSDB]
      summary: Save an annotation, keeping the fields left out
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbAnnotation"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotation"}
        "304": {description: It says nothing.}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    put:
      operationId: tsdbReplaceOneOfAnnotations
      tags: [OpenTSDB]
      summary: Save an annotation whole
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TsdbAnnotation"}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotation"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    delete:
      operationId: tsdbDeleteOneOfAnnotations
      tags: [OpenTSDB]
      summary: Delete the annotation that starts at a time
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      parameters:
        - $ref: "#/components/parameters/start_time"
        - $ref: "#/components/parameters/annotated"
      responses:
        "204": {description: There is none now.}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "409": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/annotation/bulk:
    post:
      operationId: tsdbMergeAnnotations
      tags: [OpenTSDB]
      summary: Save annotations, keeping the fields left out
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbAnnotation"}}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotations"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    put:
      operationId: tsdbReplaceAnnotations
      tags: [OpenTSDB]
      summary: Save annotations whole
      security: [{header: [write]}, {bearer: [write]}, {basic: [write]}]
      requestBody:
        required: true
        content:
          application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbAnnotation"}}}
      responses:
        "200": {$ref: "#/components/responses/TsdbAnnotations"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "404": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "429": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    delete:
      operationId: tsdbDeleteAnnotations
      tags: [OpenTSDB]
      summary: Delete the annotations of a range
      security: [{header: [delete]}, {bearer: [delete]}, {basic: [delete]}]
      description: The request may be a body instead, shaped like the answer.
      parameters:
        - {name: global, in: query, description: Delete those of no series., schema: {$ref: "#/components/schemas/Present"}}
        - $ref: "#/components/parameters/tsuids"
        - $ref: "#/components/parameters/start_time"
        - $ref: "#/components/parameters/end_time"
      responses:
        "200":
          description: The request, with the number deleted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/TsdbBulkDeleted"}}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "409": {$ref: "#/components/responses/TsdbError"}
        "408": {$ref: "#/components/responses/TsdbError"}
        "413": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/aggregators:
    get:
      operationId: tsdbAggregators
      tags: [OpenTSDB]
      summary: List the aggregators
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/Names"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbAggregatorsByPost
      tags: [OpenTSDB]
      summary: List the aggregators
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/Names"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/config/filters:
    get:
      operationId: tsdbFilters
      tags: [OpenTSDB]
      summary: Describe the types of filter
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbFilterTypes"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbFiltersByPost
      tags: [OpenTSDB]
      summary: Describe the types of filter
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbFilterTypes"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/version:
    get:
      operationId: tsdbVersion
      tags: [OpenTSDB]
      summary: Show the release of OpenTSDB that Weft follows
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbVersion"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbVersionByPost
      tags: [OpenTSDB]
      summary: Show the release of OpenTSDB that Weft follows
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbVersion"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
  /api/stats:
    get:
      operationId: tsdbStats
      tags: [OpenTSDB]
      summary: Show Weft's metrics as points
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbStats"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}
    post:
      operationId: tsdbStatsByPost
      tags: [OpenTSDB]
      summary: Show Weft's metrics as points
      security: [{header: []}, {bearer: []}, {basic: []}]
      responses:
        "200": {$ref: "#/components/responses/TsdbStats"}
        "400": {$ref: "#/components/responses/TsdbError"}
        "403": {$ref: "#/components/responses/TsdbError"}
        "500": {$ref: "#/components/responses/TsdbError"}
        "503": {$ref: "#/components/responses/TsdbError"}

  /:
    get:
      operationId: console
      tags: [Server]
      summary: The console
      security: []
      responses:
        "200":
          description: Its page, which loads its script and style from under `/console/`.
          content:
            text/html: {}
        "304": {description: The copy that `If-None-Match` names is current.}
        "503": {$ref: "#/components/responses/Unavailable"}
  /ready:
    get:
      operationId: ready
      tags: [Server]
      summary: Say whether the server can do its work
      description: The first line is `ready` or the reason for a 503. Each other line is a problem.
      security: []
      parameters:
        - name: serving
          in: query
          description: For load balancers. If it is present, with any value, a problem of the storage is named but gives no 503.
          allowEmptyValue: true
          schema: {type: string}
      responses:
        "200":
          description: It can.
          content:
            text/plain: {example: "ready\n"}
        "503": {$ref: "#/components/responses/Unavailable"}
  /metrics:
    get:
      operationId: metrics
      tags: [Server]
      summary: Show the server's own metrics, for Prometheus
      security: []
      description: They hold no name of an app or a series. See reference/metrics.md.
      responses:
        "200":
          description: The metrics, in the format that `Accept` asks for.
          content:
            text/plain: {}
            application/vnd.google.protobuf: {}
  /api/v0/check:
    get:
      operationId: check
      tags: [Server]
      summary: Answer the probe of Warp 10's clients
      security: []
      responses:
        "200": {description: The server is up.}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    header: {type: apiKey, in: header, name: X-Warp10-Token}
    bearer: {type: http, scheme: bearer, description: "`Authorization: Token …` is taken too."}
    basic: {type: http, scheme: basic, description: The token is the password. The user is ignored.}
    parameter: {type: apiKey, in: query, name: token}
    influxParameter: {type: apiKey, in: query, name: p}

  parameters:
    promQuery: {name: query, in: query, required: true, schema: {$ref: "#/components/schemas/PromQL"}}
    promTime: {name: time, in: query, description: "Now unless given.", schema: {$ref: "#/components/schemas/PromTime"}}
    promStart: {name: start, in: query, description: "Required in a range query.", schema: {$ref: "#/components/schemas/PromTime"}}
    promEnd: {name: end, in: query, description: "Required in a range query.", schema: {$ref: "#/components/schemas/PromTime"}}
    promStep: {name: step, in: query, required: true, schema: {$ref: "#/components/schemas/PromDuration"}}
    promLookback: {name: lookback_delta, in: query, description: "How old the sample of a plain selector may be.", schema: {$ref: "#/components/schemas/PromDuration"}}
    promMatch: {name: "match[]", in: query, description: "Selectors. `series` needs one.", schema: {$ref: "#/components/schemas/Strings"}}
    promLimit: {name: limit, in: query, description: "0 means no limit.", schema: {type: integer, minimum: 0}}
    promTimeout: {name: timeout, in: query, description: "Lowers the limit of the server.", schema: {$ref: "#/components/schemas/PromDuration"}}
    start: {name: start, in: query, description: "The earliest time, included.", schema: {$ref: "#/components/schemas/Time"}}
    end: {name: end, in: query, description: "The latest time, included.", schema: {$ref: "#/components/schemas/Time"}}
    stop: {name: stop, in: query, description: Another name for `end`., schema: {$ref: "#/components/schemas/Time"}}
    now: {name: now, in: query, description: Another name for `end`., schema: {$ref: "#/components/schemas/Time"}}
    timespan: {name: timespan, in: query, description: The length of the range. `-n` means `count=n`., schema: {$ref: "#/components/schemas/Duration"}}
    count: {name: count, in: query, description: At most the newest n points of each series., schema: {$ref: "#/components/schemas/Long"}}
    skip: {name: skip, in: query, description: Drop the newest n points., schema: {$ref: "#/components/schemas/Long"}}
    step: {name: step, in: query, description: Keep every nth point., schema: {$ref: "#/components/schemas/Long"}}
    timestep: {name: timestep, in: query, description: Keep a least gap between points., schema: {$ref: "#/components/schemas/Duration"}}
    sample: {name: sample, in: query, description: Keep each point with this probability., schema: {type: number}}
    boundary.pre: {name: boundary.pre, in: query, description: Add the n nearest points before the range., schema: {$ref: "#/components/schemas/Long"}}
    boundary.post: {name: boundary.post, in: query, description: Add the n nearest points after the range., schema: {$ref: "#/components/schemas/Long"}}
    dedup: {name: dedup, in: query, description: Of a run of equal values keep the newest., schema: {$ref: "#/components/schemas/Flag"}}
    format: {name: format, in: query, schema: {enum: [text, fulltext, exact, json, tsv, fulltsv, arrow, raw, wrapper, pack, "null"]}}
    showattr: {name: showattr, in: query, description: Add attributes to text., schema: {$ref: "#/components/schemas/Flag"}}
    suffix: {name: suffix, in: query, description: "What `pack` adds to the class, and `unpack` takes off. `:packed` unless given.", schema: {type: string}}
    maxsize: {name: maxsize, in: query, description: The most characters in a value of `pack`., schema: {$ref: "#/components/schemas/Long"}}
    chunksize: {name: chunksize, in: query, description: A line of `pack` stays within one multiple of this many ticks and the next., schema: {$ref: "#/components/schemas/Long"}}
    gskip: {name: gskip, in: query, description: Skip this many series., schema: {$ref: "#/components/schemas/Long"}}
    gcount: {name: gcount, in: query, description: At most this many series., schema: {$ref: "#/components/schemas/Long"}}
    activeafter: {name: activeafter, in: query, description: "Only series written to since this time, in milliseconds.", schema: {$ref: "#/components/schemas/Long"}}
    quietafter: {name: quietafter, in: query, description: "Only series not written to since this time, in milliseconds.", schema: {$ref: "#/components/schemas/Long"}}
    consistency: {name: consistency, in: query, description: "`eventual` answers with what is at hand instead of 503 when a role lags.", schema: {enum: [strong, eventual]}}
    showerrors: {name: showerrors, in: query, description: Append the cause to a reply that is cut short. It is on by default except in /delete., schema: {$ref: "#/components/schemas/Flag"}}
    Now: {name: X-Warp10-Now, in: header, description: "What now is: `n`, `+n`, `-n`, or `*` for the clock at each line.", schema: {type: string, examples: ["*"]}}
    Timeshift: {name: X-Warp10-Timeshift, in: header, description: Added to every time., schema: {$ref: "#/components/schemas/Duration"}}
    Attributes: {name: X-Warp10-Attributes, in: header, description: Merge attributes instead of replacing them. `k=` removes one., schema: {enum: [delta]}}
    Timebox: {name: X-Warp10-Timebox, in: header, description: "Less time to run: milliseconds, or an ISO duration.", schema: {type: string, examples: [PT5S]}}
    Capabilities: {name: X-Warp10-Capabilities, in: header, description: "Tokens to CAPADD, separated by commas.", schema: {type: string}}
    ExposeHeaders: {name: X-Warp10-ExposeHeaders, in: header, description: A variable that gets the request's headers., schema: {type: string, examples: [headers]}}
    TokenVariable: {name: X-Weft-Token-Variable, in: header, description: A variable that gets the request's token., schema: {type: string, examples: [token]}}
    ErasureID: {name: id, in: path, required: true, description: The id of an erasure., schema: {type: string}}
    Snappy: {name: Content-Encoding, in: header, schema: {enum: [snappy]}}
    precision: {name: precision, in: query, description: A time finer than a microsecond is cut., schema: {enum: [ns, us, ms, s, m, h], default: ns}}
    m:
      name: m
      in: query
      description: "`aggregator:[downsample:][rate:]metric[{grouping filters}[{other filters}]]`"
      schema: {type: array, items: {type: string}, examples: [["sum:1m-avg:sys.cpu.user{host=*}"]]}
    tsuid: {name: tsuid, in: query, description: "As `m`, with tsuids in place of the metric.", schema: {$ref: "#/components/schemas/Strings"}}
    exp: {name: exp, in: query, required: true, schema: {type: array, items: {type: string}, examples: [["scale(sum:sys.cpu.user,2)"]]}}
    tsuids: {name: tsuids, in: query, explode: false, schema: {$ref: "#/components/schemas/Strings"}}
    annotated: {name: tsuid, in: query, description: The series. Without it the annotation is global., schema: {type: string}}
    start_time: {name: start_time, in: query, required: true, schema: {$ref: "#/components/schemas/TsdbTime"}}
    end_time: {name: end_time, in: query, schema: {$ref: "#/components/schemas/TsdbTime"}}
    tsdbStart: {name: start, in: query, required: true, schema: {$ref: "#/components/schemas/TsdbTime"}}
    tsdbEnd: {name: end, in: query, description: Now unless given., schema: {$ref: "#/components/schemas/TsdbTime"}}
    timezone: {name: timezone, in: query, description: "An IANA name. `tz` is taken too.", schema: {type: string, examples: [Europe/Paris]}}
    use_calendar: {name: use_calendar, in: query, description: Align buckets on the calendar., schema: {$ref: "#/components/schemas/Present"}}
    ms: {name: ms, in: query, description: Answer in milliseconds., schema: {$ref: "#/components/schemas/Present"}}
    arrays: {name: arrays, in: query, description: "Give points as `[time, value]`.", schema: {$ref: "#/components/schemas/Present"}}
    show_query: {name: show_query, in: query, schema: {$ref: "#/components/schemas/Present"}}
    show_tsuids: {name: show_tsuids, in: query, schema: {$ref: "#/components/schemas/Present"}}
    show_summary: {name: show_summary, in: query, schema: {$ref: "#/components/schemas/Present"}}
    no_annotations: {name: no_annotations, in: query, schema: {$ref: "#/components/schemas/Present"}}
    global_annotations: {name: global_annotations, in: query, schema: {$ref: "#/components/schemas/Present"}}

  requestBodies:
    Points:
      content:
        text/plain:
          schema: {type: string, description: "Lines of `TIME/LAT:LON/ELEVATION class{labels}{attributes} VALUE`. See api.md."}
          example: |
            1767225600000000/48.5:-4.25/1200 temperature{room=kitchen} 21.5
            =1767225610000000// 21.75
            // door{} 'open'
    Script:
      content:
        text/plain:
          schema: {type: string}
          example: 1 2 +
    LineProtocol:
      content:
        text/plain:
          schema: {type: string}
          example: "cpu,host=a idle=97.5,cores=4i\n"

  responses:
    Invalid:
      description: A mistake, which the body names.
      content: &text
        text/plain: {schema: {type: string}}
    Forbidden: {description: "The token is missing, altered, expired or revoked, or lacks the scope.", content: *text}
    NotFound: {description: The token sees no such thing., content: *text}
    Held: {description: "A legal hold, which the body names, is on some of it.", content: *text}
    NotUpgraded: {description: "The cluster is being upgraded, and the body says what is left to do. Nothing was changed.", content: *text}
    TooSlow: {description: The body stopped or came too slowly., content: *text}
    TooLarge: {description: "The request is past a limit, which the body names.", content: *text}
    Unsupported: {description: The body's type or encoding is not supported., content: *text}
    UpgradeRequired: {description: The request is not a WebSocket handshake., content: *text}
    OverLimit:
      description: The app is past its limit of points a second or, on a path that stores all of a request or nothing, of series.
      headers: &later
        Retry-After: {description: Seconds to wait., schema: {type: integer}}
      content: *text
    Damaged: {description: Stored data cannot be read. Run weft fsck., content: *text}
    Unavailable: {description: "Overload, or a part of Weft is down or lags. Send the request again.", headers: *later, content: *text}
    Influx1Error:
      description: An error as InfluxDB 1 words it, with the status that Weft's own paths give. A server that is starting or stopping answers in text.
      headers: *later
      content:
        application/json:
          schema: {type: object, required: [error], properties: {error: {type: string}}}
        text/plain: {}
    Influx2Error:
      description: An error as InfluxDB 2 words it, with the status that Weft's own paths give. A server that is starting or stopping answers in text.
      headers: *later
      content:
        application/json:
          schema: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}}}
        text/plain: {}
    PromAnswer:
      description: The answer, as Prometheus words it.
      content:
        application/json:
          schema:
            type: object
            required: [status, data]
            properties: {status: {const: success}, data: {}, warnings: {$ref: "#/components/schemas/Strings"}, infos: {$ref: "#/components/schemas/Strings"}}
    PromError:
      description: An error as Prometheus words it. 422 is a query that has no value or is past a limit. A server that is starting or stopping answers in text.
      headers: *later
      content:
        application/json: {schema: {$ref: "#/components/schemas/PromError"}}
        text/plain: {}
    PromOrTsdbError:
      description: An error as Prometheus words it. A request that has neither `query` in its address nor a form is taken for OpenTSDB's, which has the same path.
      headers: *later
      content:
        application/json: {schema: {oneOf: [{$ref: "#/components/schemas/PromError"}, {$ref: "#/components/schemas/TsdbError"}]}}
        text/plain: {}
    OTLPError:
      description: A `google.rpc.Status` in the request's encoding. A 4xx has stored nothing. A server that is starting or stopping answers in text.
      headers: *later
      content:
        application/x-protobuf: {}
        application/json:
          schema: {type: object, required: [message], properties: {message: {type: string}}}
        text/plain: {}
    TsdbError:
      description: An error as OpenTSDB words it, with the status that Weft's own paths give. A server that is starting or stopping answers in text.
      headers: *later
      content:
        application/json: {schema: {$ref: "#/components/schemas/TsdbError"}}
        text/plain: {}
    Points:
      description: The points, in the `format` asked for.
      headers:
        X-Warp10-Timeunit: {required: true, description: Ticks in a second., schema: {type: integer, const: 1000000}}
      content:
        text/plain:
          example: |
            1767225610000000// temperature{.app=default,room=kitchen} 21.75
            =1767225600000000// 21.5
        application/json:
          schema: {type: array, items: {$ref: "#/components/schemas/SeriesWithPoints"}}
        text/csv: {}
        application/vnd.apache.arrow.stream: {}
    Series:
      description: The series.
      content:
        text/plain: {example: "temperature{.app=default,room=kitchen}\n"}
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Series"}}
              - {type: integer, description: "Their number, for `format=count`."}
    Splits:
      description: Lines of `host region SPLIT`. Whoever has a split can read it.
      content: *text
    Deleted:
      description: The series that matched, one a line. Their points are hidden, and are removed in the background.
      content: *text
    Stack:
      description: The stack, top first. `NaN` and `Infinity` are left bare.
      headers:
        X-Warp10-Elapsed: {required: true, description: Nanoseconds., schema: {type: integer}}
        X-Warp10-Ops: {required: true, description: Statements run., schema: {type: integer}}
        X-Warp10-Fetched: {required: true, description: Points fetched., schema: {type: integer}}
      content:
        application/json: {schema: {type: array}, example: [3]}
    ScriptFailed:
      description: The script failed. The body is the cause or, after DEBUGON, the stack with the cause on top.
      headers:
        X-Warp10-Error-Line: {required: true, schema: {type: integer}}
        X-Warp10-Error-Position: {schema: {type: integer}}
        X-Weft-Error-Line:
          description: >-
            From 1, the line of the innermost word of the script that failed, or of what opens a macro, list, map, comment or string that is
            not closed. It is absent if the script had not begun, as when a variable in the address fails.
          schema: {type: integer, minimum: 1}
        X-Weft-Error-Position: {description: "From 1, the byte of that line at which the word starts.", schema: {type: integer, minimum: 1}}
        X-Warp10-Error-Message: {required: true, schema: {type: string}}
        X-Warp10-Ops: {required: true, description: Statements run., schema: {type: integer}}
      content:
        text/plain: {schema: {type: string}}
        application/json: {schema: {type: array}}
    InfluxResults:
      description: A result for each statement. Nothing is created, since a database is a label.
      content:
        application/json: {schema: {type: object, required: [results]}, example: {results: [{statement_id: 0}]}}
    Names:
      description: The names.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Strings"}}
    TsdbResults:
      description: A result for each group, then the summary if it was asked for. With the fill policy `nan`, `NaN` is left bare.
      content:
        application/json:
          schema:
            type: array
            items:
              oneOf:
                - {$ref: "#/components/schemas/TsdbResult"}
                - {type: object, required: [statsSummary], properties: {statsSummary: {type: object}}}
    TsdbAssigned:
      description: Every name is registered.
      content:
        application/json: {schema: {$ref: "#/components/schemas/TsdbAssigned"}}
    TsdbNotAssigned:
      description: Some names are bad or exist, and the others are registered; or the request is bad.
      content:
        application/json:
          schema:
            anyOf:
              - {$ref: "#/components/schemas/TsdbAssigned"}
              - {$ref: "#/components/schemas/TsdbError"}
    TsdbAnnotation:
      description: The annotation.
      content:
        application/json: {schema: {$ref: "#/components/schemas/TsdbAnnotation"}}
    TsdbAnnotations:
      description: The annotations.
      content:
        application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbAnnotation"}}}
    TsdbFilterTypes:
      description: The types, by name.
      content:
        application/json:
          schema:
            type: object
            additionalProperties: {type: object, required: [description, examples], properties: {description: {type: string}, examples: {type: string}}}
    TsdbVersion:
      description: That release as `version`, and Weft's own revision.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Labels"}}
    TsdbStats:
      description: The counters and gauges, with `weft_x_y` named `tsd.x.y`.
      content:
        application/json: {schema: {type: array, items: {$ref: "#/components/schemas/TsdbPoint"}}}

  schemas:
    Long: {type: integer, format: int64}
    Strings: {type: array, items: {type: string}}
    Labels: {type: object, additionalProperties: {type: string}}
    Date: {type: string, format: date-time}
    PromQL: {type: string, examples: ['sum by (host) (last_over_time({"sys.cpu.user"}[10y]))']}
    PromError: {type: object, required: [status, errorType, error], properties: {status: {const: error}, errorType: {type: string}, error: {type: string}}}
    PromTime: {description: "Seconds since 1970, or a date in RFC 3339.", type: string, examples: ["1700000000.5"]}
    PromDuration: {description: "Seconds, or a length such as `1h30m`.", type: string, examples: [1m]}
    Flag: {description: "On when present, unless it is `false`.", type: boolean}
    Present: {description: "On when present, whatever its value.", type: string, examples: [""]}
    Time:
      description: Microseconds since 1970, a date with a zone, or `now`.
      anyOf: [{type: integer, format: int64}, {type: string, format: date-time}, {const: now}]
    Duration:
      description: Microseconds, or an ISO 8601 duration such as `PT1H`.
      anyOf: [{type: integer, format: int64}, {type: string, pattern: "^-?P"}]
    Selector:
      description: "`class{key=value}`, where `~` before the class or in place of `=` makes a Java regular expression. See api.md."
      type: string
      examples: ["temperature{room=kitchen}", "~temp.*{room~kitchen|hall}"]
    Scope: {enum: [read, write, delete, hold, audit, admin]}

    UUIDs:
      type: string
      pattern: "^[0-9a-f,-]{36,}$"
      description: Series' ids as `showuuid` gives them, separated by commas, in place of a selector.
    Outline: {type: integer, minimum: 8, maximum: 50000, description: "Reduce each series to at most this many of its points, keeping its spikes."}
    Fetch:
      type: object
      additionalProperties: false
      oneOf: [{required: [selector]}, {required: [uuid]}]
      properties:
        uuid: {$ref: "#/components/schemas/UUIDs"}
        selector: {$ref: "#/components/schemas/Selector", description: "One or more, separated by spaces."}
        labelsonly: {$ref: "#/components/schemas/Flag", description: "With one selector, leave out the series that match only by attribute."}
        start: {$ref: "#/components/schemas/Time", description: "The earliest time, included."}
        end: {$ref: "#/components/schemas/Time", description: "The latest time, included."}
        stop: {$ref: "#/components/schemas/Time", description: Another name for `end`.}
        now: {$ref: "#/components/schemas/Time", description: Another name for `end`.}
        timespan: {$ref: "#/components/schemas/Duration", description: The length of the range. `-n` means `count=n`.}
        count: {$ref: "#/components/schemas/Long", description: At most the newest n points of each series.}
        skip: {$ref: "#/components/schemas/Long", description: Drop the newest n points.}
        step: {$ref: "#/components/schemas/Long", description: Keep every nth point.}
        timestep: {$ref: "#/components/schemas/Duration", description: Keep a least gap between points.}
        sample: {type: number, description: Keep each point with this probability.}
        boundary.pre: {$ref: "#/components/schemas/Long", description: Add the n nearest points before the range.}
        boundary.post: {$ref: "#/components/schemas/Long", description: Add the n nearest points after the range.}
        dedup: {$ref: "#/components/schemas/Flag", description: Of a run of equal values keep the newest.}
        outline: {$ref: "#/components/schemas/Outline"}
        track: {$ref: "#/components/schemas/Flag", description: Make the outline of the positions.}
        format: {enum: [text, fulltext, exact, json, csv, tsv, fulltsv, arrow, raw, wrapper, pack, "null"]}
        showattr: {$ref: "#/components/schemas/Flag", description: Add attributes to text.}
        suffix: {type: string, description: "What `pack` adds to the class, and `unpack` takes off. `:packed` unless given."}
        maxsize: {$ref: "#/components/schemas/Long", description: The most characters in a value of `pack`.}
        chunksize: {$ref: "#/components/schemas/Long", description: A line of `pack` stays within one multiple of this many ticks and the next.}
        unpack: {$ref: "#/components/schemas/Flag", description: "Read each value as a wrapper, and answer with the points inside."}
        gskip: {$ref: "#/components/schemas/Long", description: Skip this many series.}
        gcount: {$ref: "#/components/schemas/Long", description: At most this many series.}
        activeafter: {$ref: "#/components/schemas/Long", description: "Only series written to since this time, in milliseconds."}
        quietafter: {$ref: "#/components/schemas/Long", description: "Only series not written to since this time, in milliseconds."}
        consistency: {enum: [strong, eventual], description: "`eventual` answers with what is at hand instead of 503 when a role lags."}
        showerrors: {$ref: "#/components/schemas/Flag", description: Append the cause to a reply that is cut short.}
      examples:
        - {selector: "temperature{}", end: now, count: 10, format: json}
    Find:
      type: object
      additionalProperties: false
      oneOf: [{required: [selector]}, {required: [uuid]}]
      properties:
        uuid: {$ref: "#/components/schemas/UUIDs"}
        selector: {$ref: "#/components/schemas/Selector", description: "One or more, separated by spaces."}
        format: {enum: [text, json, warpscript, count]}
        showattr: {$ref: "#/components/schemas/Flag", description: Add attributes to text.}
        showuuid: {$ref: "#/components/schemas/Flag", description: Add each series' id as the attribute `.uuid`.}
        limit: {$ref: "#/components/schemas/Long", description: Another name for `gcount`.}
        gskip: {$ref: "#/components/schemas/Long", description: Skip this many series.}
        gcount: {$ref: "#/components/schemas/Long", description: At most this many series.}
        activeafter: {$ref: "#/components/schemas/Long", description: "Only series written to since this time, in milliseconds."}
        quietafter: {$ref: "#/components/schemas/Long", description: "Only series not written to since this time, in milliseconds."}
        consistency: {enum: [strong, eventual], description: "`eventual` answers with what is at hand instead of 503 when a role lags."}
        showerrors: {$ref: "#/components/schemas/Flag", description: Append the cause to a reply that is cut short.}
      examples:
        - {selector: "~.*{}", format: json}
    Splits:
      type: object
      additionalProperties: false
      required: [selector]
      properties:
        selector: {$ref: "#/components/schemas/Selector", description: "One or more, separated by spaces."}
        start: {$ref: "#/components/schemas/Time", description: "The earliest time, included."}
        end: {$ref: "#/components/schemas/Time", description: "The latest time, included."}
        whole: {$ref: "#/components/schemas/Flag", description: Never cut a series.}
        points: {type: integer, minimum: 1000, default: 5000000, description: About the most points in a split.}
        parts: {type: integer, minimum: 1, description: About the fewest splits wanted.}
        ttl: {$ref: "#/components/schemas/Duration", description: "How long they last: a day unless given, and at most 30."}
        gskip: {$ref: "#/components/schemas/Long", description: Skip this many series.}
        gcount: {$ref: "#/components/schemas/Long", description: At most this many series.}
        activeafter: {$ref: "#/components/schemas/Long", description: "Only series written to since this time, in milliseconds."}
        quietafter: {$ref: "#/components/schemas/Long", description: "Only series not written to since this time, in milliseconds."}
        consistency: {enum: [strong, eventual], description: "`eventual` answers with what is at hand instead of 503 when a role lags."}
      examples:
        - {selector: "~.*{}", parts: 8}
    Delete:
      type: object
      additionalProperties: false
      required: [selector]
      properties:
        selector: {$ref: "#/components/schemas/Selector", description: Only one.}
        start: {$ref: "#/components/schemas/Time", description: "The earliest time, included."}
        end: {$ref: "#/components/schemas/Time", description: "The latest time, included."}
        deleteall: {$ref: "#/components/schemas/Flag", description: Delete the series themselves.}
        dryrun: {$ref: "#/components/schemas/Flag", description: Only list them.}
        minage: {const: 0}
        gskip: {$ref: "#/components/schemas/Long", description: Skip this many series.}
        gcount: {$ref: "#/components/schemas/Long", description: At most this many series.}
        activeafter: {$ref: "#/components/schemas/Long", description: "Only series written to since this time, in milliseconds."}
        quietafter: {$ref: "#/components/schemas/Long", description: "Only series not written to since this time, in milliseconds."}
        showerrors: {$ref: "#/components/schemas/Flag", description: Append the cause to a reply that is cut short.}
      examples:
        - {selector: "temperature{room=kitchen}", deleteall: true, dryrun: true}
    InfluxQuery:
      type: object
      required: [q]
      properties:
        q: {type: string, examples: [CREATE DATABASE telegraf]}

    Series:
      type: object
      required: [c, l, a, la]
      properties:
        c: {type: string, description: The class.}
        l: {$ref: "#/components/schemas/Labels", description: "The labels, with the app as `.app`."}
        a: {$ref: "#/components/schemas/Labels", description: The attributes.}
        la: {$ref: "#/components/schemas/Long", description: "The last activity, in milliseconds."}
    SeriesWithPoints:
      allOf:
        - {$ref: "#/components/schemas/Series"}
        - type: object
          required: [v]
          properties:
            i: {type: string, description: An id that holds throughout one reply.}
            v:
              description: Each point is the time, then latitude and longitude if it has them, the elevation if it has one, and the value. `NaN` and `Infinity` are left bare. A native histogram is an object with its text under `histogram`.
              type: array
              items: {type: array, minItems: 2, maxItems: 5, prefixItems: [{type: integer}]}
    Count:
      type: object
      required: [name, series]
      properties:
        name: {type: string}
        series: {$ref: "#/components/schemas/Long"}
    Cardinality:
      type: object
      required: [series, active, classes, labels]
      properties:
        series: {$ref: "#/components/schemas/Long"}
        active: {$ref: "#/components/schemas/Long", description: Those that count against the app's limit.}
        classes: {type: array, items: {$ref: "#/components/schemas/Count"}}
        labels: {type: array, items: {$ref: "#/components/schemas/LabelCount"}}
    LabelCount:
      type: object
      required: [key, values, series, top]
      properties:
        key: {type: string}
        values: {$ref: "#/components/schemas/Long"}
        series: {$ref: "#/components/schemas/Long"}
        top: {type: array, items: {$ref: "#/components/schemas/Count"}}

    ErasureRequest:
      type: object
      additionalProperties: false
      oneOf: [{required: [selector]}, {required: [selectors]}]
      properties:
        selector: {$ref: "#/components/schemas/Selector"}
        selectors: {type: array, minItems: 1, items: {$ref: "#/components/schemas/CaseSelector"}, description: "In place of `selector`, `start` and `end`."}
        start: {$ref: "#/components/schemas/Time", description: Included. Without `start` and `end` the series themselves go.}
        end: {$ref: "#/components/schemas/Time", description: Included.}
        ref: {type: string, maxLength: 256, description: "Your own reference. It is kept for good, so name nobody in it."}
        block: {type: boolean, description: Also drop later writes that match.}
        attributes: {type: boolean, description: Also take the series that match only by attribute.}
        all: {type: boolean, description: "Confirms a selector that matches everything, or has a condition without a value."}
        id: {type: string, pattern: "^[a-z0-9]{20}$", description: "A random id for the erasure, by which a request that gets no answer can be settled."}
        dryRun: {type: boolean, description: Only say what matches.}
      examples:
        - {selector: "~.*{user=u42}", ref: case-1017, block: true}
        - {selector: "temperature{}", end: now, dryRun: true}
        - {ref: case-1018, selectors: [{selector: "~.*{driver=7}"}, {selector: "~.*{car=12}", ranges: [{start: "2026-03-02T06:00:00Z", end: "2026-03-02T14:00:00Z"}]}]}
    CaseSelector:
      type: object
      additionalProperties: false
      required: [selector]
      properties:
        selector: {$ref: "#/components/schemas/Selector"}
        ranges:
          type: array
          description: Absent for all of time.
          minItems: 1
          items:
            type: object
            additionalProperties: false
            minProperties: 1
            properties:
              start: {$ref: "#/components/schemas/Time"}
              end: {$ref: "#/components/schemas/Time"}
        attributes: {type: boolean}
    ErasureParts:
      type: array
      description: One for each selector and range, if there are several. Where they overlap, each counts the same points.
      items:
        type: object
        required: [selectorDigest, series, points]
        properties:
          selectorDigest: {type: string}
          start: {$ref: "#/components/schemas/Long"}
          end: {$ref: "#/components/schemas/Long"}
          from: {type: string}
          to: {type: string}
          attributes: {type: boolean}
          series: {$ref: "#/components/schemas/Long"}
          points: {$ref: "#/components/schemas/Long"}
    ErasurePreview:
      type: object
      required: [series, points, sample, selectorDigest, byAttribute, byAttributeSample, all]
      properties:
        series: {$ref: "#/components/schemas/Long"}
        points: {$ref: "#/components/schemas/Long"}
        withPoints: {$ref: "#/components/schemas/Long", description: Those of the series that have points to lose.}
        narrowedBy: {$ref: "#/components/schemas/Strings", description: "The keys of the token's labels, outside which nothing is erased."}
        parts: {$ref: "#/components/schemas/ErasureParts"}
        first: {$ref: "#/components/schemas/Long", description: The time of the earliest point.}
        last: {$ref: "#/components/schemas/Long", description: That of the latest.}
        sample: {$ref: "#/components/schemas/Strings", description: The first few series.}
        selectorDigest: {type: string}
        all: {type: boolean, description: Whether the erasure must be confirmed with `all`.}
        held: {type: string, description: The legal hold for which the erasure would be refused.}
        wide: {type: string, description: Why it must.}
        byAttribute: {$ref: "#/components/schemas/Long", description: Series that match only by attribute. They are among `series` only with `attributes`.}
        byAttributeSample: {$ref: "#/components/schemas/Strings", description: The first few of those.}
        warning: {type: string, description: How the erasure may miss what was meant.}
    Receipt:
      type: object
      required: [id, ref, state, token, selectorDigest, block, series, points, requested, sequence, previous, key, signature]
      properties:
        id: {type: string}
        ref: {type: string}
        state: {$ref: "#/components/schemas/ErasureState"}
        token: {type: string, description: The id of the token that asked.}
        selectorDigest: {type: string, description: A keyed hash of the selector.}
        start: {$ref: "#/components/schemas/Long"}
        end: {$ref: "#/components/schemas/Long"}
        from: {type: string, description: "`start` as a date. With `parts`, the range runs from the earliest of theirs to the latest."}
        to: {type: string, description: "`end` as a date."}
        block: {type: boolean}
        series: {$ref: "#/components/schemas/Long", description: Those that lost points.}
        matched: {$ref: "#/components/schemas/Long", description: "Those that matched, if they are more."}
        narrowedBy: {$ref: "#/components/schemas/Strings", description: "The keys of the token's labels, outside which nothing is erased."}
        parts: {$ref: "#/components/schemas/ErasureParts"}
        points: {$ref: "#/components/schemas/Long"}
        requested: {$ref: "#/components/schemas/Date"}
        hidden: {$ref: "#/components/schemas/Date"}
        removed: {$ref: "#/components/schemas/Date"}
        purged: {$ref: "#/components/schemas/Date"}
        attributes: {type: boolean, description: Series that matched by attribute were erased too.}
        byAttribute: {$ref: "#/components/schemas/Long", description: Series that matched only by attribute.}
        warning: {type: string, description: How the erasure may have missed what was meant.}
        restored: {type: boolean, description: It came in a backup.}
        earlier: {type: array, items: {type: object}, description: "Receipts of this erasure from another chain, as a backup brought them."}
        sequence: {$ref: "#/components/schemas/Long", description: Its place in the chain.}
        previous: {type: string, description: The hash of the entry before.}
        key: {type: string, description: The public key that signed it.}
        handovers:
          type: array
          description: Where the key changes, each key's signature of the next.
          items: {type: object, required: [from, to, signature], properties: {from: {type: string}, to: {type: string}, signature: {type: string}}}
        signature: {type: string}
    ErasureState: {enum: [requested, hidden, removed, purged]}
    Block:
      type: object
      required: [id, selector, created]
      properties:
        id: {type: string, description: "That of its erasure. For a part after the first, a hyphen and the part's number follow."}
        selector: {type: string}
        start: {$ref: "#/components/schemas/Long"}
        end: {$ref: "#/components/schemas/Long"}
        created: {$ref: "#/components/schemas/Date"}
        attributes: {type: boolean, description: It also holds for a series for as long as that matches by attribute.}
        twins: {$ref: "#/components/schemas/Strings", description: "The later blocks that drop the same, and are lifted with it."}
    HoldRequest:
      type: object
      additionalProperties: false
      required: [selector, ref]
      properties:
        selector: {$ref: "#/components/schemas/Selector", description: It matches by labels and by attributes.}
        start: {$ref: "#/components/schemas/Time"}
        end: {$ref: "#/components/schemas/Time"}
        ref: {type: string, minLength: 1, maxLength: 256, description: "Your own reference. It is kept for good, so name nobody in it."}
      examples:
        - {selector: "~.*{car=12}", ref: claim-88}
    Hold:
      type: object
      required: [id, ref, selector, created, token]
      properties:
        id: {type: string}
        ref: {type: string}
        selector: {type: string, description: Empty for a hold that only a ledger has brought.}
        start: {$ref: "#/components/schemas/Long"}
        end: {$ref: "#/components/schemas/Long"}
        from: {type: string, description: "`start` as a date."}
        to: {type: string, description: "`end` as a date."}
        created: {$ref: "#/components/schemas/Date"}
        token: {type: string, description: The id of the token that asked.}
        series: {$ref: "#/components/schemas/Long", description: "When it is added, how many match."}
    Access:
      type: object
      required: [time, token, action, series, points]
      properties:
        time: {$ref: "#/components/schemas/Date"}
        token: {type: string, description: The id of the one that acted.}
        action: {enum: [read, delete, erase, lift-block, hold, lift-hold, retention, make-token, revoke, backup, restore, audit, gap, tampered]}
        via: {type: string, description: The endpoint.}
        subject: {type: string, description: "The id of the erasure, hold, block or token; of retention, how long points are kept."}
        series: {$ref: "#/components/schemas/Long", description: Those that its searches matched.}
        points: {$ref: "#/components/schemas/Long", description: "Those that it read, erased or restored."}
        wide: {type: boolean, description: "The trail knows what it asked for, and not each series that it touched."}
        detail: {type: string, description: Explains `gap` and `tampered`.}
    RetentionRule:
      type: object
      required: [keep]
      properties:
        selector: {type: string, description: Absent for the whole app.}
        keep: {type: string}
    RetentionRequest:
      additionalProperties: false
      type: object
      required: [keep]
      properties:
        keep: {type: string, description: "An hour or more, such as `36h`, `90d` or `2y`. `forever` removes the rule."}
        selector: {type: string, description: Absent for the whole app.}
        dryRun: {type: boolean}
      examples:
        - {keep: 30d, selector: "~debug.*{}"}
    RetentionEffect:
      type: object
      required: [rules, series, points]
      properties:
        rules: {type: array, items: {$ref: "#/components/schemas/RetentionRule"}}
        held: {$ref: "#/components/schemas/Strings", description: The legal holds that keep the rules from some series.}
        series: {$ref: "#/components/schemas/Long"}
        points: {$ref: "#/components/schemas/Long"}

    Status:
      type: object
      required: [daemons, partitions, series, tableBytes, format, encryption, erasures, problems]
      properties:
        daemons: {type: array, items: {$ref: "#/components/schemas/Daemon"}}
        partitions: {type: integer}
        series: {$ref: "#/components/schemas/Long", description: "Those in memory: in a large deployment, the recent ones and those that queries have needed."}
        tableBytes: {$ref: "#/components/schemas/Long"}
        logBytes: {$ref: "#/components/schemas/Long", description: "Over all replicas. It is absent if Kafka does not tell."}
        format: {type: integer, description: The one that the deployment writes.}
        replicas: {type: integer, description: How many each of a cluster's topics should have.}
        lastBackup: {$ref: "#/components/schemas/Long", description: "When the latest backup began, in milliseconds."}
        lastBackupGaps: {$ref: "#/components/schemas/Long", description: "Stretches of series that it left out, since they were damaged."}
        encryption: {$ref: "#/components/schemas/Encryption"}
        erasures: {$ref: "#/components/schemas/Counts", description: "Those not purged yet, by state."}
        problems: {$ref: "#/components/schemas/Strings", description: All that is wrong in the deployment.}
    Encryption:
      type: object
      description: Which encryption keys the deployment needs, by their places in the key ring.
      required: [inUse, oldestNeeded, oldestHeld]
      properties:
        inUse: {type: integer}
        since: {$ref: "#/components/schemas/Long", description: "When every server was told to use that key, in milliseconds."}
        oldestNeeded: {type: integer, description: It is below inUse until everything has been encrypted again.}
        oldestHeld: {type: integer, description: The oldest in the ring of the server that answers.}
    Counts: {type: object, additionalProperties: {type: integer}}
    Daemon:
      type: object
      required: [role, url, keys, readsFormat, written, read, lag, uncommitted, headSeries, headBytes, pendingSweeps]
      properties:
        role: {$ref: "#/components/schemas/Role"}
        url: {type: string}
        problem: {type: string, description: Why it cannot serve.}
        problems: {$ref: "#/components/schemas/Strings", description: What else is wrong.}
        shard: {type: string}
        keys: {type: string}
        readsFormat: {type: integer, description: The latest format that it reads.}
        written: {type: number, description: "Points acknowledged a second, over the last five."}
        read: {type: number, description: Points read for clients a second.}
        far:
          type: object
          description: Points that it has stored since it started, and that were dated far from their arrival. Absent if there are none.
          required: [past, future, token]
          properties:
            past: {$ref: "#/components/schemas/Long", description: Over ten years before.}
            future: {$ref: "#/components/schemas/Long", description: Over a day after.}
            token: {type: string, description: The id of the one that sent the last.}
        partitions: {type: array, items: {type: integer}, description: Those it owns as a Store.}
        lag: {$ref: "#/components/schemas/Long", description: Records not applied yet.}
        uncommitted: {$ref: "#/components/schemas/Long", description: Records that a restart would replay.}
        headSeries: {$ref: "#/components/schemas/Long"}
        headBytes: {$ref: "#/components/schemas/Long"}
        pendingSweeps: {$ref: "#/components/schemas/Long"}
    Role: {enum: [standalone, ingress, directory, store, egress]}
    UpgradeRequest:
      additionalProperties: false
      type: object
      properties:
        silentAreGone: {type: boolean, description: The old daemons which fell silent without saying that they stop will never run again.}
    Upgraded:
      type: object
      required: [from, format]
      properties:
        from: {type: integer, description: The format before the request.}
        format: {type: integer}
    FsckRequest:
      additionalProperties: false
      type: object
      properties:
        repair: {type: boolean, description: Remove what cannot be read.}
        deleteUnlisted: {$ref: "#/components/schemas/Long", description: "With `repair`, delete up to that many points of series that are not listed."}
        reseal: {type: boolean, description: Encrypt the cells again with the key in use.}
    Restored:
      type: object
      required: [time, series, points, erasures, erasedPoints, reapplied, skippedTokens]
      properties:
        time: {$ref: "#/components/schemas/Long", description: "When the backup was begun, in milliseconds."}
        series: {$ref: "#/components/schemas/Long"}
        points: {$ref: "#/components/schemas/Long"}
        gaps: {$ref: "#/components/schemas/Long", description: "Stretches of series that the backup left out, since they were damaged."}
        ledger: {type: boolean, description: It was a ledger.}
        erasures: {type: integer, description: Erasures applied again.}
        erasedPoints: {$ref: "#/components/schemas/Long", description: Points that they left out.}
        reapplied: {type: integer, description: The backup's own erasures that erased older data in the deployment.}
        skippedTokens: {type: integer, description: Adopted tokens that do not work under this key ring.}
    Limit:
      additionalProperties: false
      type: object
      required: [app]
      properties:
        app: {type: string, description: "An app, or `*` for each that has no limit of its own."}
        series: {$ref: "#/components/schemas/Long", description: Series written to within two hours. 0 is no limit.}
        rate: {$ref: "#/components/schemas/Long", description: Points a second. 0 is no limit.}
        past: {type: string, description: "How long before its arrival a point may be dated, such as `90d`."}
        future: {type: string, description: How long after it.}
      examples:
        - {app: fleet, series: 1000000, rate: 200000}
    TokenRequest:
      additionalProperties: false
      type: object
      required: [token]
      properties:
        token: {type: string}
      examples:
        - {token: a-string-that-the-devices-carry}
    RevokeRequest:
      additionalProperties: false
      type: object
      description: Either `token`, or one or more of `name`, `labels` and `madeBy`, which must all hold.
      properties:
        token: {type: string, description: A token or its id.}
        app: {type: string, description: By default the caller's.}
        name: {type: string}
        labels: {$ref: "#/components/schemas/Labels"}
        madeBy: {type: string, description: The id of the token that asked for them or for one of their makers.}
      examples:
        - {token: a-string-that-the-devices-carry}
        - {app: fleet, labels: {device: "42"}}
    RevokedTokens:
      type: object
      required: [app, issuedBy, ids]
      properties:
        app: {type: string}
        issuedBy: {$ref: "#/components/schemas/Date", description: "Matching tokens that were issued up to then are ended, listed or not."}
        ids: {$ref: "#/components/schemas/Strings", description: The listed tokens that this request has ended.}
    NewTokenRequest:
      additionalProperties: false
      type: object
      required: [scopes]
      properties:
        name: {type: string, maxLength: 128, description: "It is kept for good, so name no person in it."}
        app: {type: string, description: "The caller's, which is the default."}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        labels: {$ref: "#/components/schemas/Labels", description: They must include the caller's.}
        capabilities: {$ref: "#/components/schemas/Labels"}
        ttl: {type: string, description: Such as `90d`. Without it the token expires with the caller's.}
      examples:
        - {name: tracker-42, scopes: [write], labels: {device: "42"}}
    NewToken:
      allOf:
        - {$ref: "#/components/schemas/Grant"}
        - {type: object, required: [token], properties: {token: {type: string}}}
    ListedToken:
      type: object
      required: [id, name, app, scopes, labelKeys, issued, expires, expired, revoked, lastUsed]
      properties:
        id: {type: string}
        name: {type: string}
        madeBy: {type: string}
        app: {type: string}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        labelKeys: {$ref: "#/components/schemas/Strings", description: The values are not kept.}
        issued: {$ref: "#/components/schemas/Date"}
        expires: {$ref: "#/components/schemas/Expiry"}
        expired: {type: boolean}
        revoked: {type: boolean}
        lastUsed: {type: [string, "null"], format: date-time}
    AdoptRequest:
      additionalProperties: false
      type: object
      required: [token]
      properties:
        token: {type: string, description: The string. Only its hash is kept.}
        name: {type: string, maxLength: 128}
        like: {type: string, description: A token whose rights it gets. It goes with no field but `token` and `name`.}
        app: {type: string}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        labels: {$ref: "#/components/schemas/Labels"}
        ttl: {type: string, description: Such as `90d`.}
      examples:
        - {token: a-string-that-the-devices-carry, app: fleet, scopes: [write]}
    Grant:
      type: object
      required: [id, app, scopes, labels, issued, expires, expired, revoked]
      properties:
        id: {type: string}
        name: {type: string}
        madeBy: {type: string, description: The id of the token that asked a server for it.}
        app: {type: string}
        scopes: {type: array, items: {$ref: "#/components/schemas/Scope"}}
        labels: {$ref: "#/components/schemas/Labels"}
        issued: {$ref: "#/components/schemas/Date"}
        expires: {$ref: "#/components/schemas/Expiry"}
        expired: {type: boolean}
        revoked: {type: boolean}
        capabilities: {$ref: "#/components/schemas/Labels"}
    Expiry: {type: [string, "null"], format: date-time}
    Revoked:
      type: object
      required: [id, revoked]
      properties:
        id: {type: string}
        revoked: {type: boolean}

    TsdbError:
      type: object
      required: [error]
      properties:
        error: {type: object, required: [code, message], properties: {code: {type: integer}, message: {type: string}, details: {type: string}}}
    TsdbTime:
      description: Seconds or milliseconds since 1970, a date such as `2026/01/31-12:00:00`, or a time such as `1h-ago`.
      type: [string, integer]
      examples: [1767225600]
    TsdbNumber: {type: [number, string]}
    TsdbPoint:
      type: object
      required: [metric, timestamp, value, tags]
      properties:
        metric: {type: string}
        timestamp: {$ref: "#/components/schemas/TsdbNumber", description: Seconds or milliseconds.}
        value: {$ref: "#/components/schemas/TsdbNumber"}
        tags: {$ref: "#/components/schemas/Labels"}
      examples:
        - {metric: sys.cpu.user, timestamp: 1767225600, value: 42.5, tags: {host: a}}
    TsdbPutCounts:
      type: object
      required: [success, failed]
      properties:
        success: {type: integer}
        failed: {type: integer}
        errors: {type: array, items: {$ref: "#/components/schemas/TsdbBadPoint"}}
        timeouts: {type: integer}
    TsdbBadPoint:
      type: object
      required: [datapoint, error]
      properties:
        datapoint: {type: object}
        error: {type: string}
    TsdbLineCounts:
      type: object
      required: [success, failed, errors]
      properties:
        success: {type: integer}
        failed: {type: integer}
        errors: {type: array, items: {$ref: "#/components/schemas/TsdbBadLine"}}
        overLimit: {type: string, description: Set if new series were dropped for the app's limit.}
    TsdbBadLine:
      type: object
      required: [line, error]
      properties:
        line: {type: integer}
        error: {type: string}
    TsdbQuery:
      type: object
      required: [start, queries]
      properties:
        start: {$ref: "#/components/schemas/TsdbTime"}
        end: {$ref: "#/components/schemas/TsdbTime"}
        queries: {type: array, items: {$ref: "#/components/schemas/TsdbSubQuery"}}
        timezone: {type: string}
        useCalendar: {type: boolean}
        msResolution: {type: boolean}
        showQuery: {type: boolean}
        showTSUIDs: {type: boolean}
        showSummary: {type: boolean}
        noAnnotations: {type: boolean}
        globalAnnotations: {type: boolean}
        delete: {type: boolean}
      examples:
        - {start: 1767225600, queries: [{aggregator: sum, metric: sys.cpu.user, downsample: 1m-avg, tags: {host: "*"}}]}
    TsdbSubQuery:
      description: It needs `metric` or `tsuids`.
      type: object
      required: [aggregator]
      properties:
        aggregator: {$ref: "#/components/schemas/TsdbAggregator"}
        metric: {type: string}
        tsuids: {$ref: "#/components/schemas/Strings"}
        downsample: {type: string, description: Such as `1m-avg` or `1h-sum-zero`.}
        rate: {type: boolean}
        rateOptions: {$ref: "#/components/schemas/TsdbRateOptions"}
        explicitTags: {type: boolean}
        tags: {$ref: "#/components/schemas/Labels"}
        filters: {type: array, items: {$ref: "#/components/schemas/TsdbFilter"}}
    TsdbAggregator: {type: string, description: One of /api/aggregators., examples: [sum]}
    TsdbRateOptions:
      type: object
      properties:
        counter: {type: boolean}
        counterMax: {$ref: "#/components/schemas/Long"}
        resetValue: {$ref: "#/components/schemas/Long"}
        dropResets: {type: boolean}
    TsdbFilter:
      type: object
      required: [type, tagk, filter]
      properties:
        type: {type: string, description: One of /api/config/filters.}
        tagk: {type: string}
        filter: {type: string}
        groupBy: {type: boolean}
    TsdbResult:
      type: object
      required: [metric, tags, aggregateTags, dps]
      properties:
        metric: {type: string}
        tags: {$ref: "#/components/schemas/Labels"}
        aggregateTags: {$ref: "#/components/schemas/Strings"}
        dps: {$ref: "#/components/schemas/TsdbValues"}
        query: {type: object}
        tsuids: {$ref: "#/components/schemas/Strings"}
        annotations: {type: array, items: {$ref: "#/components/schemas/TsdbAnnotation"}}
        globalAnnotations: {type: array, items: {$ref: "#/components/schemas/TsdbAnnotation"}}
    TsdbValues: {description: "Values by time, or with `arrays` pairs of them.", type: [object, array]}
    TsdbExpressionQuery:
      description: It needs `expressions` or `outputs`.
      type: object
      required: [time, metrics]
      properties:
        time: {$ref: "#/components/schemas/TsdbExpressionTime"}
        metrics: {type: array, items: {$ref: "#/components/schemas/TsdbExpressionMetric"}}
        filters: {type: array, items: {$ref: "#/components/schemas/TsdbExpressionFilter"}}
        expressions: {type: array, items: {$ref: "#/components/schemas/TsdbExpression"}}
        outputs: {type: array, items: {$ref: "#/components/schemas/TsdbOutput"}}
        name: {type: string}
      examples:
        - time: {start: 1767225600, aggregator: sum}
          metrics: [{id: a, metric: sys.cpu.user}]
          expressions: [{id: e, expr: a * 2}]
    TsdbExpressionTime:
      type: object
      required: [start, aggregator]
      properties:
        start: {$ref: "#/components/schemas/TsdbTime"}
        aggregator: {$ref: "#/components/schemas/TsdbAggregator"}
        end: {$ref: "#/components/schemas/TsdbTime"}
        timezone: {type: string}
        downsampler: {$ref: "#/components/schemas/TsdbDownsampler"}
        rate: {type: boolean}
        rateOptions: {$ref: "#/components/schemas/TsdbRateOptions"}
    TsdbDownsampler:
      type: object
      required: [interval, aggregator]
      properties:
        interval: {type: string}
        aggregator: {$ref: "#/components/schemas/TsdbAggregator"}
        fillPolicy: {$ref: "#/components/schemas/TsdbFillPolicy"}
    TsdbFillPolicy:
      type: object
      required: [policy]
      properties:
        policy: {type: string, description: "`zero`, `nan`, `null`, `none` or `scalar`."}
        value: {$ref: "#/components/schemas/TsdbNumber"}
    TsdbExpressionMetric:
      type: object
      required: [id, metric]
      properties:
        id: {type: string}
        metric: {type: string}
        filter: {type: string, description: The id of a filter.}
        aggregator: {$ref: "#/components/schemas/TsdbAggregator"}
        fillPolicy: {$ref: "#/components/schemas/TsdbFillPolicy"}
    TsdbExpressionFilter:
      type: object
      required: [id, tags]
      properties:
        id: {type: string}
        tags: {type: array, items: {$ref: "#/components/schemas/TsdbFilter"}}
        explicitTags: {type: boolean}
    TsdbExpression:
      type: object
      required: [id, expr]
      properties:
        id: {type: string}
        expr: {type: string}
        join: {$ref: "#/components/schemas/TsdbJoin"}
        fillPolicy: {$ref: "#/components/schemas/TsdbFillPolicy"}
    TsdbJoin:
      type: object
      properties:
        operator: {type: string, description: "`union` or `intersection`."}
        useQueryTags: {type: boolean}
        includeAggTags: {type: boolean}
    TsdbOutput:
      type: object
      required: [id]
      properties:
        id: {type: string}
        alias: {type: string}
    TsdbOutputs:
      type: object
      required: [outputs, query]
      properties:
        outputs: {type: array, items: {type: object}}
        query: {type: object}
    TsdbLastQuery:
      type: object
      required: [queries]
      properties:
        queries: {type: array, items: {$ref: "#/components/schemas/TsdbLastSeries"}}
        resolveNames: {type: boolean}
        backScan: {type: integer}
      examples:
        - {queries: [{metric: sys.cpu.user, tags: {host: a}}], resolveNames: true}
    TsdbLastSeries:
      type: object
      properties:
        metric: {type: string}
        tags: {$ref: "#/components/schemas/Labels"}
        tsuids: {$ref: "#/components/schemas/Strings"}
    TsdbLastPoint:
      type: object
      required: [timestamp, value, tsuid]
      properties:
        timestamp: {$ref: "#/components/schemas/Long", description: Milliseconds.}
        value: {type: string}
        tsuid: {type: string}
        metric: {type: string}
        tags: {$ref: "#/components/schemas/Labels"}
    TsdbSuggest:
      type: object
      required: [type]
      properties:
        type: {enum: [metrics, tagk, tagv]}
        q: {type: string, examples: [sys]}
        max: {type: integer, default: 25}
    TsdbLookup:
      type: object
      properties:
        metric: {type: string}
        tags: {type: array, items: {$ref: "#/components/schemas/TsdbLookupTag"}}
        limit: {type: integer}
        startIndex: {type: integer}
      examples:
        - {metric: sys.cpu.user, tags: [{key: host, value: "*"}]}
    TsdbLookupTag:
      type: object
      properties:
        key: {type: string}
        value: {type: string}
    TsdbLookupResults:
      type: object
      required: [type, metric, tags, limit, startIndex, time, totalResults, results]
      properties:
        type: {type: string}
        metric: {type: string}
        tags: {type: array, items: {$ref: "#/components/schemas/TsdbLookupTag"}}
        limit: {type: integer}
        startIndex: {type: integer}
        time: {type: number, description: Milliseconds taken.}
        totalResults: {type: integer}
        results: {type: array, items: {$ref: "#/components/schemas/TsdbSeries"}}
    TsdbSeries:
      type: object
      required: [tsuid, metric, tags]
      properties:
        tsuid: {type: string}
        metric: {type: string}
        tags: {$ref: "#/components/schemas/Labels"}
    TsdbNames:
      type: object
      properties:
        metric: {$ref: "#/components/schemas/Strings"}
        tagk: {$ref: "#/components/schemas/Strings"}
        tagv: {$ref: "#/components/schemas/Strings"}
      examples:
        - {metric: [sys.cpu.idle], tagk: [rack]}
    TsdbAssigned:
      description: For each kind, a hash of each name registered, and the cause for each refused.
      additionalProperties: false
      type: object
      properties:
        metric: {$ref: "#/components/schemas/Labels"}
        tagk: {$ref: "#/components/schemas/Labels"}
        tagv: {$ref: "#/components/schemas/Labels"}
        metric_errors: {$ref: "#/components/schemas/Labels"}
        tagk_errors: {$ref: "#/components/schemas/Labels"}
        tagv_errors: {$ref: "#/components/schemas/Labels"}
    TsdbAnnotation:
      type: object
      required: [startTime]
      properties:
        startTime: {$ref: "#/components/schemas/Long", description: Seconds.}
        endTime: {$ref: "#/components/schemas/Long"}
        tsuid: {type: string, description: The series. Without it the annotation is global.}
        description: {type: string}
        notes: {type: string}
        custom: {$ref: "#/components/schemas/Labels"}
      examples:
        - {startTime: 1767225600, description: Release 2.1}
    TsdbBulkDeleted:
      type: object
      required: [tsuids, global, startTime, endTime, totalDeleted]
      properties:
        tsuids: {$ref: "#/components/schemas/TsdbOptionalIDs"}
        global: {type: boolean}
        startTime: {type: string}
        endTime: {type: string}
        totalDeleted: {type: integer}
    TsdbOptionalIDs: {type: [array, "null"], items: {type: string}}
