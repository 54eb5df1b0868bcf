// Package apps registers the suite's applications. Each has a package of its own below this one.
package apps

import (
	_ "github.com/millrace-bench/millrace/apps/adsanalytics"
	_ "github.com/millrace-bench/millrace/apps/bargainindex"
	_ "github.com/millrace-bench/millrace/apps/clickanalytics"
	_ "github.com/millrace-bench/millrace/apps/frauddetection" // each registers itself
	_ "github.com/millrace-bench/millrace/apps/linearroad"
	_ "github.com/millrace-bench/millrace/apps/logprocessing"
	_ "github.com/millrace-bench/millrace/apps/machineoutlier"
	_ "github.com/millrace-bench/millrace/apps/passthrough"
	_ "github.com/millrace-bench/millrace/apps/reinforcementlearner"
	_ "github.com/millrace-bench/millrace/apps/sentimentanalysis"
	_ "github.com/millrace-bench/millrace/apps/smartgrid"
	_ "github.com/millrace-bench/millrace/apps/spamfilter"
	_ "github.com/millrace-bench/millrace/apps/spikedetection"
	_ "github.com/millrace-bench/millrace/apps/tracking"
	_ "github.com/millrace-bench/millrace/apps/trafficmonitoring"
	_ "github.com/millrace-bench/millrace/apps/trendingtopics"
	_ "github.com/millrace-bench/millrace/apps/voipstream"
	_ "github.com/millrace-bench/millrace/apps/wordcount"
)
