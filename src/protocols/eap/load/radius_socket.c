#include "protocols/eap/load/radius_socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "protocols/eap/wire/radius.h"

enum { RECEIVE_BUFFER_BYTES = 1 << 20 };

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

static void break_off(RadiusSocket *radius, int cause)
{
    long verdict = SSL_get_verify_result(radius->tls);
    if (verdict != X509_V_OK)
        radius->broken = (Failure){FAILURE_UNTRUSTED,
                                   intern_printf("The RadSec server's certificate does not verify: %s.",
                                                 X509_verify_cert_error_string(verdict)),
                                   "Check --radsec-ca and --radsec-name.", BY_CLIENT};
    else
        radius->broken =
            (Failure){cause == ECONNREFUSED ? FAILURE_REFUSED : FAILURE_INCOMPLETE,
                      intern_printf("The RadSec connection ended: %s.", cause              ? g_strerror(cause)
                                                                        : ERR_peek_error() ? library_failure()
                                                                                           : "the server closed it"),
                      "Check the port, and that the server knows this address and certificate."};
    ERR_clear_error();
}

RadiusSocket *radius_socket_open(const Target *target, GError **error)
{
    int fd = socket(target->address.any.sa_family,
                    (target->radsec ? SOCK_STREAM : SOCK_DGRAM) | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    gboolean connected =
        fd >= 0 && (connect(fd, &target->address.any, sizeof target->address) == 0 || errno == EINPROGRESS);
    if (!connected) {
        (void)error_fault(error, "cannot open a socket to %s: %s", target->settings.address, g_strerror(errno));
        descriptor_close(&fd);
        return NULL;
    }
    RadiusSocket *radius = heap_new(RadiusSocket, fd, target->radsec ? SSL_new(target->radsec) : NULL,
                                    g_byte_array_new(), g_byte_array_new());
    if (!radius->tls) {
        set_option(fd, SOL_SOCKET, SO_TIMESTAMPNS, 1);
        set_option(fd, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_BYTES);
        return radius;
    }
    /* OpenSSL writes without MSG_NOSIGNAL. */
    signal(SIGPIPE, SIG_IGN);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    SSL_set_fd(radius->tls, fd);
    SSL_set_mode(radius->tls, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    SSL_set_connect_state(radius->tls);
    return radius;
}

void radius_socket_close(RadiusSocket *radius)
{
    if (radius->tls && !radius->broken.id && SSL_is_init_finished(radius->tls))
        SSL_shutdown(radius->tls);
    SSL_free(radius->tls);
    ERR_clear_error();
    close(radius->fd);
    g_byte_array_unref(radius->unsent);
    g_byte_array_unref(radius->unread);
    g_free(radius);
}

struct pollfd radius_socket_interest(const RadiusSocket *radius)
{
    return (struct pollfd){radius->broken.id ? -1 : radius->fd,
                           (short)(POLLIN | (radius->wants_to_write ? POLLOUT : 0))};
}

static void note_stall(RadiusSocket *radius, int result)
{
    int cause = errno, kind = SSL_get_error(radius->tls, result);
    radius->wants_to_write |= kind == SSL_ERROR_WANT_WRITE;
    if (kind != SSL_ERROR_WANT_READ && kind != SSL_ERROR_WANT_WRITE)
        break_off(radius, kind == SSL_ERROR_SYSCALL ? cause : 0);
}

/* RFC 6613 section 2.6.4: packets on a stream are told apart by their length. 0 until that has come. */
static guint next_length(const GByteArray *stream)
{
    Cursor in = cursor_over_array(stream);
    return cursor_u32(&in) & 0xffff;
}

/* One record for each packet, since FreeRADIUS reads no more from a record. */
static void flush(RadiusSocket *radius)
{
    radius->wants_to_write = FALSE;
    ERR_clear_error();
    while (radius->unsent->len > 0 && !radius->broken.id) {
        int written = SSL_write(radius->tls, radius->unsent->data, (int)next_length(radius->unsent));
        if (written <= 0) {
            note_stall(radius, written);
            return;
        }
        g_byte_array_remove_range(radius->unsent, 0, (guint)written);
    }
}

static gboolean is_refusal(int cause)
{
    return cause == ECONNREFUSED || cause == EHOSTUNREACH || cause == ENETUNREACH;
}

void radius_socket_send(RadiusSocket *radius, Cursor packet)
{
    if (radius->tls) {
        put_bytes(radius->unsent, packet);
        flush(radius);
    } else if (send(radius->fd, packet.data, packet.size, 0) < 0 && is_refusal(errno)) {
        /* That was the error of an earlier datagram, and this one has not left. */
        radius->refusals++;
        (void)send(radius->fd, packet.data, packet.size, 0);
    }
}

static gint64 receive_from_stream(RadiusSocket *radius, GByteArray *packet)
{
    flush(radius);
    while (!radius->broken.id) {
        guint length = next_length(radius->unread);
        if (radius->unread->len >= RADIUS_HEADER_BYTES &&
            (length < RADIUS_HEADER_BYTES || length > RADIUS_MOST_BYTES)) {
            radius->broken = (Failure){FAILURE_MALFORMED, "What came over the RadSec connection is not RADIUS.",
                                       "Check the port.", BY_SERVER};
        } else if (length >= RADIUS_HEADER_BYTES && radius->unread->len >= length) {
            g_byte_array_append(g_byte_array_set_size(packet, 0), radius->unread->data, length);
            g_byte_array_remove_range(radius->unread, 0, length);
            return clock_now_ns();
        } else {
            guint8 block[RADIUS_MOST_BYTES];
            int size = SSL_read(radius->tls, block, sizeof block);
            if (size <= 0) {
                note_stall(radius, size);
                break;
            }
            g_byte_array_append(radius->unread, block, (guint)size);
        }
    }
    return 0;
}

/* The kernel stamps by the wall clock, so only the packet's age is taken from that. */
static gint64 receive_datagram(RadiusSocket *radius, GByteArray *packet)
{
    struct cmsghdr control[3];
    struct iovec room = {g_byte_array_set_size(packet, RADIUS_MOST_BYTES)->data, RADIUS_MOST_BYTES};
    struct msghdr message = {.msg_iov = &room, .msg_iovlen = 1, .msg_control = control, sizeof control};
    gssize size = 0;
    while ((size = recvmsg(radius->fd, &message, 0)) < 0 && is_refusal(errno))
        radius->refusals++;
    if (size < 0)
        return 0;
    g_byte_array_set_size(packet, (guint)size);
    struct timespec stamp;
    if (!CMSG_FIRSTHDR(&message) || control->cmsg_type != SCM_TIMESTAMPNS)
        return clock_now_ns();
    memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    gint64 age_ns = clock_read_ns(CLOCK_REALTIME) - stamp.tv_sec * NS_PER_S - stamp.tv_nsec, now_ns = clock_now_ns();
    return now_ns - CLAMP(age_ns, 0, now_ns - 1);
}

gint64 radius_socket_receive(RadiusSocket *radius, GByteArray *packet)
{
    return (radius->tls ? receive_from_stream : receive_datagram)(radius, packet);
}
