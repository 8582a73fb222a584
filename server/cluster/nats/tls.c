#include "cluster/nats/tls.h"

#include "maths/scalar.h"

#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <uv.h>

// A call into the library that this thread is making.
typedef struct call {
    SSL_CTX *context; // That it has made.
    int timeout_ms;
    int64_t deadline_ns;
    bool has_stalled;
} call;

static _Thread_local call *present;

// The library shakes hands on a blocking socket, so each read first waits here.
static long await_bytes(BIO *socket, int operation, const char *bytes, size_t size, int number, long long_number,
                        int result, size_t *done) { // NOLINT(readability-non-const-parameter): OpenSSL's type.
    (void)bytes, (void)size, (void)number, (void)long_number, (void)done;
    if (operation != BIO_CB_READ || present == NULL) {
        return result;
    }
    int64_t left_ms = (present->deadline_ns - (int64_t)uv_hrtime()) / OA__NS_PER_MS;
    struct pollfd wanted = {.fd = (int)BIO_get_fd(socket, NULL), .events = POLLIN};
    present->has_stalled = left_ms <= 0 || poll(&wanted, 1, (int)left_ms) != 1;
    return present->has_stalled ? -1 : result;
}

static void on_progress(const SSL *connection, int where, int result) {
    (void)result;
    if ((where & SSL_CB_HANDSHAKE_START) != 0 && present != NULL) {
        present->deadline_ns = (int64_t)uv_hrtime() + present->timeout_ms * OA__NS_PER_MS;
        BIO_set_callback_ex(SSL_get_rbio(connection), await_bytes);
    }
}

static void on_new_context(void *context, void *datum, CRYPTO_EX_DATA *data, int index, long number, void *pointer) {
    (void)datum, (void)data, (void)index, (void)number, (void)pointer;
    if (present != NULL) {
        present->context = context;
        SSL_CTX_set_info_callback(context, on_progress);
    }
}

static void listen_for_contexts(void) {
    SSL_CTX_get_ex_new_index(0, NULL, on_new_context, NULL, NULL);
}

static void begin(call *next) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, listen_for_contexts);
    present = next;
}

natsStatus oad_nats_demand_tls(natsOptions *options, bool trusts_system) {
    call securing = {0};
    begin(&securing);
    natsStatus status = natsOptions_SetSecure(options, true);
    present = NULL;
    if (status != NATS_OK || securing.context == NULL) {
        return NATS_SSL_ERROR;
    }
    if (!trusts_system) {
        X509_STORE *empty = X509_STORE_new();
        if (empty == NULL) {
            return NATS_NO_MEMORY;
        }
        SSL_CTX_set_cert_store(securing.context, empty);
    }
    return NATS_OK;
}

natsStatus oad_nats_connect(natsConnection **connection, natsOptions *options, int timeout_ms, bool *has_stalled) {
    call connecting = {.timeout_ms = timeout_ms};
    begin(&connecting);
    natsStatus status = natsConnection_Connect(connection, options);
    present = NULL;
    *has_stalled = connecting.has_stalled;
    return status;
}
