/* Q-learning in plain C, with no statistics: a yardstick for the benchmark, and no part of the program.
 * Each function learns for `steps` steps and returns the number of episodes begun. */

#include <math.h>
#include <stdint.h>

enum { BINS = 6, ORDER = 3, WAVES = 256 };

typedef struct {
    double alpha, gamma, epsilon, initial_q, limit, low[4], high[4];
} Job;

static inline double uniform(uint64_t *seed) { /* SplitMix64 */
    uint64_t z = *seed += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (int64_t)((z ^ z >> 31) >> 11) * 0x1p-53;
}

/* Epsilon-greedy. The first of equals is taken. */
static inline int choose(const double *q, int actions, double epsilon, uint64_t *seed) {
    if (uniform(seed) < epsilon) return uniform(seed) * actions;
    int best = 0;
    for (int a = 1; a < actions; a++) best = q[a] > q[best] ? a : best;
    return best;
}

long tabular(const Job *job, long steps, const char *lake) {
    int next[64][4];
    double q[64][4];
    for (int s = 0; s < 64; s++) {
        next[s][0] = s % 8 > 0 ? s - 1 : s, next[s][1] = s < 56 ? s + 8 : s;
        next[s][2] = s % 8 < 7 ? s + 1 : s, next[s][3] = s >= 8 ? s - 8 : s;
        for (int a = 0; a < 4; a++) q[s][a] = job->initial_q;
    }
    uint64_t seed = 1;
    long episodes = 1;
    for (int s = 0, age = 0; steps--;) {
        int a = choose(q[s], 4, job->epsilon, &seed);
        int t = next[s][(a + 3 + (int)(uniform(&seed) * 3)) % 4];
        int terminated = lake[t] == 'G' || lake[t] == 'H';
        double best = fmax(fmax(q[t][0], q[t][1]), fmax(q[t][2], q[t][3]));
        q[s][a] += job->alpha * ((terminated ? lake[t] == 'G' : job->gamma * best) - q[s][a]);
        s = t;
        if (terminated || ++age >= job->limit) s = age = 0, episodes++;
    }
    return episodes;
}

static inline void reset(double *s, uint64_t *seed) {
    for (int i = 0; i < 4; i++) s[i] = 0.1 * uniform(seed) - 0.05;
}

/* One Euler step. Returns whether the pole has fallen or the cart has left the track. */
static inline int push(double *s, int action) {
    double c = cos(s[2]), n = sin(s[2]);
    double thrust = (20.0 * action - 10 + 0.05 * s[3] * s[3] * n) / 1.1;
    double turning = (9.8 * n - c * thrust) / (0.5 * (4.0 / 3 - 0.1 * c * c / 1.1));
    s[0] += 0.02 * s[1], s[1] += 0.02 * (thrust - 0.05 * turning * c / 1.1);
    s[2] += 0.02 * s[3], s[3] += 0.02 * turning;
    return fabs(s[0]) > 2.4 || fabs(s[2]) > 12 * M_PI / 180;
}

static inline double fraction(const Job *job, const double *s, int i) {
    return fmin(fmax((s[i] - job->low[i]) * (1 / (job->high[i] - job->low[i])), 0), 1);
}

static inline int bin_row(const Job *job, const double *s) {
    int row = 0;
    for (int i = 0; i < 4; i++) row = row * BINS + (int)fmin(fraction(job, s, i) * BINS, BINS - 1);
    return row;
}

long binned(const Job *job, long steps) {
    double q[BINS * BINS * BINS * BINS][2], s[4];
    for (int i = 0; i < BINS * BINS * BINS * BINS; i++) q[i][0] = q[i][1] = job->initial_q;
    uint64_t seed = 1;
    long episodes = 1;
    reset(s, &seed);
    for (int row = bin_row(job, s), age = 0; steps--;) {
        int a = choose(q[row], 2, job->epsilon, &seed), terminated = push(s, a), next = bin_row(job, s);
        q[row][a] += job->alpha * (1 + (terminated ? 0 : job->gamma * fmax(q[next][0], q[next][1])) - q[row][a]);
        row = next;
        if (terminated || ++age >= job->limit) reset(s, &seed), row = bin_row(job, s), age = 0, episodes++;
    }
    return episodes;
}

/* The raw state if there are 5 features, and otherwise the Fourier basis by the angle-sum formulas. */
static inline void encode(const Job *job, const double *s, double *x, int count) {
    x[0] = 1;
    if (count == 5) {
        for (int i = 0; i < 4; i++) x[1 + i] = s[i];
        return;
    }
    double y[WAVES];
    y[0] = 0;
    for (int i = 0, block = 1; i < 4; i++, block *= ORDER + 1) {
        double c = cos(M_PI * fraction(job, s, i)), n = sin(M_PI * fraction(job, s, i));
        for (int j = 0; j < ORDER * block; j++) x[block + j] = x[j] * c - y[j] * n, y[block + j] = y[j] * c + x[j] * n;
    }
}

static inline double dot(const double *u, const double *v, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) total += u[i] * v[i];
    return total;
}

static inline __attribute__((always_inline)) long linear(const Job *job, long steps, int count) {
    double w[2][WAVES] = {{0}}, first[WAVES], second[WAVES], *x = first, *next = second, s[4];
    uint64_t seed = 1;
    long episodes = 1;
    reset(s, &seed), encode(job, s, x, count);
    for (int age = 0; steps--;) {
        double q[2] = {dot(w[0], x, count), dot(w[1], x, count)};
        int a = choose(q, 2, job->epsilon, &seed), terminated = push(s, a);
        encode(job, s, next, count);
        double target = 1 + (terminated ? 0 : job->gamma * fmax(dot(w[0], next, count), dot(w[1], next, count)));
        double change = job->alpha * (target - q[a]) / (count == 5 ? 1 : dot(x, x, count));
        for (int i = 0; i < count; i++) w[a][i] += change * x[i];
        double *spare = x;
        x = next, next = spare;
        if (terminated || ++age >= job->limit) reset(s, &seed), encode(job, s, x, count), age = 0, episodes++;
    }
    return episodes;
}

long raw(const Job *job, long steps) { return linear(job, steps, 5); }

long fourier(const Job *job, long steps) { return linear(job, steps, WAVES); }
