package report

import (
	"strconv"
	"time"

	"github.com/millrace-bench/millrace/engine"
)

// Jobs renders the jobs on a cluster.
func Jobs(jobs []engine.JobStatus) string {
	if len(jobs) == 0 {
		return "no job is running\n"
	}
	rows := [][]string{{"name", "state", "tasks", "up", "id"}}
	for _, job := range jobs {
		rows = append(rows, []string{job.Name, job.State, strconv.Itoa(job.Tasks), job.Uptime.Round(time.Second).String(), job.ID})
	}
	return table(rows)
}
