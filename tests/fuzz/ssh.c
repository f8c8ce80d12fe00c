/* Reads the bytes as what one side of an SSH connection sent: whole, in small pieces, and with a gap. */
#include "fuzz.h"
#include "protocols/ssh/wire.h"

static void check_choices(const SshReader *client, const SshReader *server)
{
    for (SshList which = 0; which < SSH_LIST_COUNT; which++) {
        SshName name, first;
        Cursor list = ssh_reader_list(client, which);
        SshChoice choice = ssh_choose(list, ssh_reader_list(server, which), name);
        g_assert_true((choice == SSH_CHOSEN) == (*name != '\0'));
        /* The server has every name that the client has. */
        if (ssh_list_next(&list, first))
            g_assert_cmpstr(name, ==, first);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SshReader whole = {0}, pieces = {0}, gapped = {0};
    ssh_may_start_stream(cursor_over(data, size), TRUE);
    gsize unread = ssh_reader_add(&whole, cursor_over(data, size), 0);
    for (Cursor in = cursor_over(data, size); in.size > 0;)
        unread -= ssh_reader_add(&pieces, cursor_take(&in, 1 + in.data[0] % 7), 0);
    g_assert_true(unread == 0 && whole.phase == pieces.phase && whole.kex_messages == pieces.kex_messages);
    g_assert_cmpstr(ssh_reader_software(&whole), ==, ssh_reader_software(&pieces));
    check_choices(&pieces, &whole);

    Cursor in = cursor_over(data, size), start = cursor_take(&in, size / 2);
    ssh_reader_add(&gapped, start, cursor_take(&in, size / 8).size);
    ssh_reader_add(&gapped, in, 0);
    g_assert_true(gapped.phase == whole.phase || gapped.phase == SSH_LOST_IN_GAP);
    check_choices(&gapped, &whole);
    ssh_reader_clear(&whole);
    ssh_reader_clear(&pieces);
    ssh_reader_clear(&gapped);
    return 0;
}
