#include "cluster/nats/connect.h"

#include "cluster/nats/tls.h"
#include "cluster/status.h"
#include "common/text_file.h"

#include <stdio.h>

#define ROOT "overanim."

enum { SECRET_BYTES = 4096, PING_MS = 1000, PINGS_OUT = 3, WRITE_MS = 2000 };

// What follows the scheme and any secret.
static const char *server_of(const char *url) {
    const char *at = strrchr(url, '@');
    const char *scheme = strstr(url, "://");
    return at != NULL ? at + 1 : scheme != NULL ? scheme + 3 : url;
}

static bool is_url(const char *url) {
    const char *server = server_of(url);
    char with_port[OAD_NODE_ADDRESS_BYTES + 8];
    snprintf(with_port, sizeof with_port, "%s:4222", server);
    return (strncmp(url, "nats://", 7) == 0 || strncmp(url, "tls://", 6) == 0) &&
           (oad_is_node_address(server) || oad_is_node_address(with_port));
}

// The first line of the file, however it was saved. Returns NULL, or what is wrong.
static const char *read_secret(const char *path, char secret[SECRET_BYTES], oa_file_error *error) {
    oa_text_file *file = oa_text_file_open(path, error);
    const char *line = "";
    uint64_t number;
    bool is_read = file != NULL && oa_text_file_line(file, -1, &line, &number, error) != OA_READ_FAILED;
    int size = is_read ? snprintf(secret, SECRET_BYTES, "%s", line) : 0;
    oa_text_file_close(file);
    return !is_read               ? error->cause
           : size == 0            ? "its first line is empty"
           : size >= SECRET_BYTES ? "its first line is too long"
                                  : NULL;
}

static bool fail(char *cause, const char *flag, const char *path, const char *why) {
    snprintf(cause, OAD_NATS_CAUSE_BYTES, "--%s %.200s: %.200s", flag, path, why);
    return false;
}

static bool set_credentials(natsOptions *options, const oad_cluster_settings *settings, char *cause) {
    const struct {
        const char *flag, *path;
    } files[] = {{"nats-creds-file", settings->creds_file},
                 {"nats-token-file", settings->token_file},
                 {"nats-password-file", settings->password_file}};
    char secret[SECRET_BYTES];
    oa_file_error error;
    for (size_t i = 0; i < OA__COUNT_OF(files); i++) {
        const char *path = files[i].path;
        if (path == NULL) {
            continue;
        }
        const char *fault = read_secret(path, secret, &error);
        if (fault == NULL) {
            natsStatus status = i == 0   ? natsOptions_SetUserCredentialsFromFiles(options, path, NULL)
                                : i == 1 ? natsOptions_SetToken(options, secret)
                                         : natsOptions_SetUserInfo(options, settings->user, secret);
            fault = status != NATS_OK ? natsStatus_GetText(status) : NULL;
        }
        explicit_bzero(secret, sizeof secret);
        if (fault != NULL) {
            return fail(cause, files[i].flag, path, fault);
        }
    }
    return true;
}

static bool set_tls(natsOptions *options, const oad_cluster_settings *settings, bool is_demanded, char *cause) {
    if ((is_demanded || settings->ca_file != NULL || settings->certificate_file != NULL) &&
        oad_nats_demand_tls(options, settings->ca_file == NULL) != NATS_OK) {
        snprintf(cause, OAD_NATS_CAUSE_BYTES, "the NATS library was not built with this OpenSSL");
        return false;
    }
    if (settings->ca_file != NULL && natsOptions_LoadCATrustedCertificates(options, settings->ca_file) != NATS_OK) {
        return fail(cause, "nats-ca-file", settings->ca_file, "it must be readable, and hold certificates in PEM");
    }
    if (settings->certificate_file != NULL &&
        natsOptions_LoadCertificatesChain(options, settings->certificate_file, settings->private_key_file) != NATS_OK) {
        return fail(cause, "nats-cert-file", settings->certificate_file,
                    "it and --nats-key-file must be readable, and hold a certificate and its key in PEM");
    }
    return true;
}

// NULL, with the cause, on failure.
static natsOptions *make_options(const oad_cluster_settings *settings, const char *url, char *cause) {
    natsOptions *options = NULL;
    snprintf(cause, OAD_NATS_CAUSE_BYTES, "there is no memory");
    if (natsOptions_Create(&options) != NATS_OK || natsOptions_SetURL(options, url) != NATS_OK ||
        !set_credentials(options, settings, cause) ||
        !set_tls(options, settings, strncmp(url, "tls:", 4) == 0, cause)) {
        natsOptions_Destroy(options);
        return NULL;
    }
    natsOptions_SetAllowReconnect(options, false);
    natsOptions_SetIgnoreDiscoveredServers(options, true);
    natsOptions_SetTimeout(options, OAD_NATS_TIMEOUT_MS);
    natsOptions_SetPingInterval(options, PING_MS);
    natsOptions_SetMaxPingsOut(options, PINGS_OUT);
    natsOptions_SetWriteDeadline(options, WRITE_MS);
    return options;
}

bool oad_connector_check(const oad_cluster_settings *settings, char cause[OAD_NATS_CAUSE_BYTES]) {
    for (size_t i = 0; i < settings->url_count; i++) {
        if (!is_url(settings->urls[i])) {
            snprintf(cause, OAD_NATS_CAUSE_BYTES, "--nats number %zu must be nats://HOST[:PORT] or tls://HOST[:PORT]",
                     i + 1);
            return false;
        }
    }
    natsOptions *options = make_options(settings, settings->urls[0], cause);
    natsOptions_Destroy(options);
    return options != NULL;
}

// The library's other long texts can quote the URL.
static const char *explain(natsStatus status) {
    switch (status) {
    case NATS_SSL_ERROR: return nats_GetLastError(NULL);
    case NATS_TIMEOUT: return "it does not answer within 1 s. If it has `handshake_first: true`, make that `\"auto\"`";
    case NATS_SECURE_CONNECTION_WANTED: return "it does not require TLS. Give it a `tls` block, and no `allow_non_tls`";
    default: return natsStatus_GetText(status);
    }
}

natsConnection *oad_connector_try(oad_connector *connector) {
    const oad_cluster_settings *settings = &connector->cluster->directory->settings.cluster;
    const char *url =
        settings->urls[(connector->cluster->id % settings->url_count + connector->attempts++) % settings->url_count];
    natsOptions *options = make_options(settings, url, connector->cause);
    natsConnection *connection = NULL;
    if (options != NULL) {
        char name[2 * OAD_NODE_NAME_BYTES];
        snprintf(name, sizeof name, "overanimd %s %s", connector->node, connector->purpose);
        natsOptions_SetName(options, name);
        natsOptions_SetErrorHandler(options, connector->on_error, connector->context);
        natsOptions_UseGlobalMessageDelivery(options, connector->shares_delivery_thread);
        bool has_stalled;
        natsStatus status = oad_nats_connect(&connection, options, OAD_NATS_TIMEOUT_MS, &has_stalled);
        snprintf(connector->cause, sizeof connector->cause, "cannot connect to %s: %s", server_of(url),
                 has_stalled ? "the TLS handshake does not finish within 1 s" : explain(status));
    }
    natsOptions_Destroy(options);
    return connection;
}

const char *oad_nats_subject(char full[OAD_NATS_SUBJECT_BYTES], const oad_cluster *cluster, const char *subject) {
    snprintf(full, OAD_NATS_SUBJECT_BYTES, ROOT "%s.%s", cluster->directory->settings.cluster.name, subject);
    return full;
}

const char *oad_own_subject(const oad_cluster *cluster, const char *full) {
    const char *name = cluster->directory->settings.cluster.name;
    size_t root = strlen(ROOT), length = strlen(name);
    if (full == NULL || strncmp(full, ROOT, root) != 0 || strncmp(full + root, name, length) != 0 ||
        full[root + length] != '.') {
        return NULL;
    }
    const char *subject = full + root + length + 1;
    return oad_is_subject(subject) ? subject : NULL;
}
