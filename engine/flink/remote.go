package flink

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/millrace-bench/millrace/engine"
	"github.com/millrace-bench/millrace/engine/bridge"
)

const (
	pollEvery = 250 * time.Millisecond
	// slotWait is how long a run waits for slots, which the last job may be about to free.
	slotWait = 5 * time.Second
	// endWait is how long a job whose tasks have ended gets to finish by itself.
	endWait = 2 * time.Second
)

func isOver(state string) bool {
	return state == "FINISHED" || state == "FAILED" || state == "CANCELED"
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}

// admits checks that the cluster is up, has the slots, and has no job of that name.
func (c *cluster) admits(ctx context.Context, run *engine.Run) error {
	jobs, err := c.jobs(ctx)
	if err != nil {
		return err
	}
	if name := run.Target.Name; slices.ContainsFunc(jobs, func(job engine.JobStatus) bool { return job.Name == name }) {
		return fmt.Errorf("a job called %s is running on the cluster already; kill it, or choose another --topology-name", name)
	}
	for began, need := time.Now(), slots(run.Plan); ; {
		var overview struct {
			Total int `json:"slots-total"`
			Free  int `json:"slots-available"`
		}
		if err := c.ask(ctx, http.MethodGet, "overview", &overview); err != nil || overview.Free >= need {
			return err
		}
		if time.Since(began) >= slotWait {
			if c.startsTaskManagers(ctx) {
				return nil
			}
			return fmt.Errorf("the job needs %d slots, and %d of the cluster's %d are free; lower --parallelism, or add TaskManagers", need, overview.Free, overview.Total)
		}
		if err := pause(ctx, pollEvery); err != nil {
			return err
		}
	}
}

// startsTaskManagers reports whether the cluster grows on demand, as on YARN and Kubernetes.
func (c *cluster) startsTaskManagers(ctx context.Context) bool {
	return strings.HasSuffix(c.setting(ctx, "execution.target"), "-session")
}

// setting returns one of the cluster's own settings, if it has it and tells.
func (c *cluster) setting(ctx context.Context, key string) string {
	var settings []struct{ Key, Value string }
	_ = c.ask(ctx, http.MethodGet, "jobmanager/config", &settings)
	for _, s := range settings {
		if s.Key == key {
			return s.Value
		}
	}
	return ""
}

func (c *cluster) launch(ctx context.Context, job *bridge.Job) error {
	id, err := c.submit(ctx, job.Jar)
	if err != nil {
		return err
	}
	job.Accepted()
	if err := c.follow(ctx, id); ctx.Err() == nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if job.Run.Progress.Ended() > 0 && job.Run.Plan.CheckpointEvery == 0 {
		soon, stop := context.WithTimeout(ctx, endWait)
		defer stop()
		if c.follow(soon, id) == nil {
			return nil
		}
	}
	return c.cancel(ctx, id)
}

func (c *cluster) submit(ctx context.Context, jar string) (id string, err error) {
	name, err := c.upload(ctx, jar)
	if err != nil {
		return "", err
	}
	// From here on the cluster may start the job, so its ID is needed even if the run is given up.
	ctx = context.WithoutCancel(ctx)
	var started struct{ JobID string }
	err = c.send(ctx, submitLimit, http.MethodPost, "jars/"+name+"/run", "application/json", strings.NewReader(`{"entryClass":"`+mainClass+`"}`), &started)
	_ = c.ask(ctx, http.MethodDelete, "jars/"+name, nil) // the job has its own copy, and the run does not depend on this
	return started.JobID, err
}

var errCancelled = errors.New("the job was killed")

// follow waits for a job's end, and returns its failure.
func (c *cluster) follow(ctx context.Context, id string) error {
	var job struct{ Status string }
	for answered := time.Now(); ; {
		err := c.ask(ctx, http.MethodGet, "jobs/"+id+"/status", &job)
		switch {
		case err == nil:
			answered = time.Now()
		case time.Since(answered) > 2*askLimit:
			return err
		}
		switch job.Status {
		case "FINISHED":
			return nil
		case "CANCELED":
			return errCancelled
		case "FAILED":
			return c.failure(ctx, id)
		}
		if err := pause(ctx, pollEvery); err != nil {
			return err
		}
	}
}

func (c *cluster) failure(ctx context.Context, id string) error {
	var job struct {
		ExceptionHistory struct{ Entries []struct{ Stacktrace string } }
	}
	if err := c.ask(ctx, http.MethodGet, "jobs/"+id+"/exceptions", &job); err != nil || len(job.ExceptionHistory.Entries) == 0 {
		return errors.Join(fmt.Errorf("the job %s failed", id), err)
	}
	return fmt.Errorf("the job failed: %s", rootCause(job.ExceptionHistory.Entries[0].Stacktrace))
}

// cancel ends a job, and waits a while for its slots to be free.
func (c *cluster) cancel(ctx context.Context, id string) error {
	refused := c.ask(ctx, http.MethodPatch, "jobs/"+id+"?mode=cancel", nil) // as it is if the job has just ended
	ctx, stop := context.WithTimeout(ctx, slotWait)
	defer stop()
	if _ = c.follow(ctx, id); ctx.Err() != nil {
		return refused
	}
	return nil
}

func (c *cluster) jobs(ctx context.Context) (running []engine.JobStatus, err error) {
	var overview struct {
		Jobs []struct {
			JID, Name, State string
			Duration         int64
			Tasks            struct{ Total int }
		}
	}
	err = c.ask(ctx, http.MethodGet, "jobs/overview", &overview)
	for _, job := range overview.Jobs {
		if !isOver(job.State) {
			uptime := time.Duration(job.Duration) * time.Millisecond
			running = append(running, engine.JobStatus{Name: job.Name, ID: job.JID, State: job.State, Uptime: uptime, Tasks: job.Tasks.Total})
		}
	}
	return running, err
}

func (flink) Jobs(ctx context.Context, target engine.Target, _ io.Writer) ([]engine.JobStatus, error) {
	c, err := clusterAt(target.Address)
	if err != nil {
		return nil, err
	}
	return c.jobs(ctx)
}

func (flink) Kill(ctx context.Context, target engine.Target, _ io.Writer) error {
	c, err := clusterAt(target.Address)
	if err != nil {
		return err
	}
	jobs, err := c.jobs(ctx)
	if err != nil {
		return err
	}
	jobs = slices.DeleteFunc(jobs, func(job engine.JobStatus) bool { return job.Name != target.Name && job.ID != target.Name })
	switch len(jobs) {
	case 0:
		return fmt.Errorf("no job called %q is running on the cluster at %s", target.Name, c.base.Host)
	case 1:
		return c.cancel(ctx, jobs[0].ID)
	}
	return fmt.Errorf("%d jobs are called %q, want the ID of one, which bench-submit status shows", len(jobs), target.Name)
}
