# Ranks the pages of an access log, and reports the failed requests beside that.
summary: ranks a web site's pages each minute, over the last five

spouts:
  log:
    parser: CommonLogParser # emits ip, timestamp, request, response and byteSize

bolts:
  pages:
    bolt: transform
    when: response < 400
    set:
      page: split(request, " ")[1]
      kib: byteSize / 1024
  traffic: {bolt: window, by: page, field: kib, size_sec: 300, slide_sec: 60}
  busiest: {bolt: top, field: count, n: 3}

sinks:
  ranking:
    fields: [end, rank, page, count, sum]
  failures:
    from: log
    when: response >= 500
