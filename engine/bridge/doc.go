// Package bridge runs a plan on an engine of the JVM, with no Java written for
// any application.
//
// The engine's job has one operator for each stage of the plan. Each task of it
// starts this same executable as its worker ([Work]) and trades frames with it.
// The worker runs the stage (package engine/task) and picks each tuple's target.
// The engine carries every tuple between stages as one record, a byte array.
// The submitter ([Execute]) hands the workers their settings, gathers their
// metrics and relays their progress, on a channel of its own.
//
//	submitter <---- TLS, token ----+-----------------------+
//	    |                          |                       |
//	    | job.jar              Go worker               Go worker
//	    v                          | frames                | frames
//	  engine ------------->  Java task == records ==> Java task
//
// # Adding an engine: the Go side
//
// Declare a [Toolchain] with the engine's jars and the adapter's Java sources.
// Register an engine.Clustered that lists [Settings], and whose Execute calls
// [Execute] with an [Adapter]. Its Launch gets a [Job], a jar that holds the
// adapter and describes the run. For a local run, Launch can be one call of
// [Job.RunJava]. For a remote one it submits the jar, calls Job.Accepted, and
// watches the job. Package engine/flink is the example.
//
// The submitter decides when a run is over: once every worker has reported its
// end, or one has failed. It then ends Launch's context, and Launch must take
// the job off the cluster. The engine's job need not end by itself.
//
// # Adding an engine: the Java side
//
// millrace.bridge.Job.get() gives the job's name, the engine's settings and the
// stages, in any JVM that has the jar. Stage 0 is the only source. Give each
// stage one stream to each of its outputs(). A stream must keep the order of
// the records from one task to another, and never change one.
//
// Each task makes a millrace.bridge.Worker when it opens, and uses it on one thread:
//
//	worker = Worker.start(stage, index, engineVersion, (toStage, toTask, record) -> emit(...));
//	worker.pull();         // stage 0, again and again until done(); waits 10 ms at most
//	worker.accept(record); // any other stage, for each record
//	worker.exchange();     // if Adapter.Lossy: about once a second, also after done()
//	worker.close();
//
// Those calls emit the worker's answer before they return. Nothing need be
// flushed when idle: the last record of each answer asks its receiver for an
// exchange. With no guarantee, a source's worker makes its next answer while
// Java emits the last, and a last stage's takes a frame while Java gathers the
// next, which keeps two cores busy. Sources give nothing until every task is ready, and --native needs
// nothing of an adapter.
//
// A Worker.Lost says that the worker's process died. Under a guarantee the
// engine may then start the task again. Any other IOException means that the run
// is over, or its submitter gone, and the job must end for good.
//
// An engine with checkpoints keeps each task's worker.snapshot(id), passes it
// to Worker.start, and tells sources of a complete one by worker.settle(id). An
// engine with acks settles a source's answers by their number, and acks a
// task's input as Output.finished says.
//
// # Faults
//
// Stamps travel as differences from the lane's last tuple, and every marker
// carries the number of records before it, so a lost or repeated record fails
// the run; but where tasks restart by themselves, each record stands apart. A worker ends when its JVM does, when its submitter hangs up, or
// after 30 s without word from it.
package bridge
