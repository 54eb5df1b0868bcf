# The same work as the application word-count, from stock bolts.
summary: keeps a running count of each word of a text

spouts:
  lines:
    generator: RandomSentenceGenerator # unless --input names a file

bolts:
  words: {bolt: split, into: word}
  counts: {bolt: count, by: word}

sinks:
  sink: {}
