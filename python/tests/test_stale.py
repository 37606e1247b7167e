import struct

STALE = b"1// up{} 3.0\n=2// NaN(7ff0000000000002)\n=3// 5.0\n4// gone{} NaN(7ff0000000000002)"


def test_a_frame_has_no_stale_markers_and_a_table_keeps_them(server, token, client):
    server.post("update", token, STALE)
    assert client.fetch_frame("up{}")["value"].tolist() == [3.0, 5.0]
    assert list(client.fetch_frame("gone{}").columns) == ["class", "time", "value"]
    assert client.fetch_frame("gone{}").empty
    kept = client.fetch("up{}")["value"].combine_chunks().buffers()[1]
    assert struct.unpack_from("<3Q", kept)[1] == 0x7FF0000000000002
