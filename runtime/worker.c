#include "worker.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#include "error.h"
#include "host.h"

#define STACK_BYTES ((size_t)32 << 20)
#define SPIN_NANOSECONDS 50000 /* about what it costs to sleep and be woken */
#define SECOND 1000000000

enum { IDLE, POSTED, BUSY };

static _Thread_local bool is_worker;
bool mc_is_worker(void) { return is_worker; }

void mc_worker_init(mc_worker *worker) {
    *worker = (mc_worker){.generation = mc_fork_generation(), .thread_core = MC_NONE};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->posted, &monotonic);
    pthread_cond_init(&worker->finished, &monotonic);
    pthread_condattr_destroy(&monotonic);
}

/* A child has no copy of the thread, which may have held the lock. */
static void restart_after_fork(mc_worker *worker) {
    if (worker->generation != mc_fork_generation()) mc_worker_init(worker);
}

static void relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Spinning on the core of the thread that is waited for would only keep it from running. */
static bool spin_until(mc_worker *worker, int state, int other_core) {
    if (worker->state == state) return true;
    if (other_core == sched_getcpu()) return false;
    int64_t deadline = mc_nanoseconds() + SPIN_NANOSECONDS;
    while (!worker->closing && mc_nanoseconds() < deadline) {
        for (int i = 0; i < 16; i++) {
            if (worker->state == state) return true;
            relax();
        }
    }
    return false;
}

static struct timespec deadline_in(int64_t nanoseconds) {
    int64_t end = mc_nanoseconds() + nanoseconds;
    return (struct timespec){.tv_sec = end / SECOND, .tv_nsec = end % SECOND};
}

/* After the first spell it gives way to any thread that has work. */
static bool spin_on(mc_worker *worker, int state, const atomic_int *other_core, int64_t nanoseconds) {
    for (int64_t deadline = mc_nanoseconds() + nanoseconds; !spin_until(worker, state, *other_core); sched_yield()) {
        if (worker->closing || mc_nanoseconds() >= deadline) return false;
    }
    return true;
}

/* Also returns true if woken too late for a task, so that the thread is spinning when the next one comes.
 * On false the thread must leave without touching the worker again. */
static bool await_task(mc_worker *worker) {
    if (spin_on(worker, POSTED, &worker->owner_core, worker->patience)) return true;
    struct timespec deadline = deadline_in(SECOND);
    pthread_mutex_lock(&worker->lock);
    bool timed_out = worker->state != POSTED && !worker->closing &&
                     pthread_cond_timedwait(&worker->posted, &worker->lock, &deadline) != 0;
    bool stays = !worker->closing && (!timed_out || worker->state == POSTED);
    if (!stays && !worker->closing) {
        worker->has_thread = false;
        pthread_detach(pthread_self());
    }
    pthread_mutex_unlock(&worker->lock);
    return stays;
}

static void *serve(void *argument) {
    mc_worker *worker = argument;
    is_worker = true;
    pthread_setname_np(pthread_self(), "mascuda");
    while (await_task(worker)) {
        atomic_store_explicit(&worker->thread_core, sched_getcpu(), memory_order_relaxed);
        int expected = POSTED;
        if (!atomic_compare_exchange_strong(&worker->state, &expected, BUSY)) continue;
        worker->task(worker->argument);
        pthread_mutex_lock(&worker->lock);
        worker->state = IDLE;
        pthread_mutex_unlock(&worker->lock);
        pthread_cond_signal(&worker->finished);
    }
    return NULL;
}

/* Gives an errno. Faults stay unblocked, or a crash would go unreported. */
static int start_thread(mc_worker *worker) {
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(&worker->thread, &attributes, serve, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    worker->has_thread = failure == 0;
    return failure;
}

mc_status mc_worker_post(mc_worker *worker, mc_task task, void *argument, mc_error *err) {
    restart_after_fork(worker);
    pthread_mutex_lock(&worker->lock);
    int failure = worker->has_thread ? 0 : start_thread(worker);
    atomic_store_explicit(&worker->owner_core, sched_getcpu(), memory_order_relaxed);
    worker->task = task;
    worker->argument = argument;
    if (!failure) worker->state = POSTED;
    pthread_mutex_unlock(&worker->lock);
    if (failure) return MC_FAIL(err, MC_DEVICE_ERROR, "cannot start a thread: %s", strerror(failure));
    pthread_cond_signal(&worker->posted);
    return MC_OK;
}

void mc_worker_recall(mc_worker *worker) {
    int expected = POSTED;
    atomic_compare_exchange_strong(&worker->state, &expected, IDLE);
}

bool mc_worker_watch(mc_worker *worker) {
    restart_after_fork(worker);
    return spin_until(worker, IDLE, worker->thread_core);
}

bool mc_worker_attend(mc_worker *worker, int64_t nanoseconds) {
    restart_after_fork(worker);
    return spin_on(worker, IDLE, &worker->thread_core, nanoseconds);
}

bool mc_worker_wait(mc_worker *worker, int64_t nanoseconds) {
    restart_after_fork(worker);
    struct timespec deadline = deadline_in(nanoseconds);
    pthread_mutex_lock(&worker->lock);
    while (worker->state != IDLE) {
        if (pthread_cond_timedwait(&worker->finished, &worker->lock, &deadline) != 0) break;
    }
    bool idle = worker->state == IDLE;
    pthread_mutex_unlock(&worker->lock);
    return idle;
}

void mc_worker_join(mc_worker *worker) {
    for (bool idle = mc_worker_attend(worker, worker->patience); !idle;) idle = mc_worker_wait(worker, SECOND);
}

void mc_worker_destroy(mc_worker *worker) {
    restart_after_fork(worker);
    pthread_mutex_lock(&worker->lock);
    worker->closing = true;
    bool has_thread = worker->has_thread;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->posted);
    if (has_thread) pthread_join(worker->thread, NULL);
    pthread_cond_destroy(&worker->posted);
    pthread_cond_destroy(&worker->finished);
    pthread_mutex_destroy(&worker->lock);
}
