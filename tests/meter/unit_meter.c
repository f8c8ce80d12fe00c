/* Each sensor's reading code, on a folder that stands in for /sys and /dev. */
#include <errno.h>
#include <math.h>
#include <sys/ioctl.h>

#include "base/files.h"
#include "meter/sensor.h"
#include "meter/thermal.h"

#define RAPL "sys/class/powercap/intel-rapl"

static const char *scratch, *firmware_command, *firmware_answer;

/* Takes the C library's place, and answers as the Raspberry Pi's firmware does. */
int ioctl(int fd G_GNUC_UNUSED, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    guint32 *words = va_arg(arguments, guint32 *);
    va_end(arguments);
    if (request != 0xc0086400) {
        errno = ENOTTY;
        return -1;
    }
    const guint32 head[] = {(7 + 1024) * 4, 0, 0x00030080, 4096, 0, 0};
    g_assert_cmpmem(words, sizeof head, head, sizeof head);
    g_assert_cmpuint(words[6 + 1024], ==, 0);
    words[5] = !g_str_equal((char *)&words[6], firmware_command);
    g_strlcpy((char *)&words[6], words[5] ? "error=1" : firmware_answer, 4096);
    return 0;
}

/* Takes names and contents. A file is changed in place, as the kernel's are. */
G_GNUC_NULL_TERMINATED static void put(const char *folder, ...)
{
    g_autofree char *root = g_build_filename(scratch, g_test_get_path(), NULL);
    g_autofree char *whole = g_build_filename(root, folder, NULL);
    g_setenv("PQTOLL_SENSOR_ROOT", root, TRUE);
    g_assert_true(files_make_folder(whole, 0700, NULL));
    va_list arguments;
    va_start(arguments, folder);
    for (const char *name; (name = va_arg(arguments, const char *));) {
        g_autofree char *path = g_build_filename(whole, name, NULL);
        FILE *file = fopen(path, "w");
        fprintf(file, "%s\n", va_arg(arguments, const char *));
        fclose(file);
    }
    va_end(arguments);
}

static void expect_reading(Sensor *sensor, double expected)
{
    g_assert_nonnull(sensor);
    double reading = sensor->type->read(sensor);
    g_assert_cmpfloat_with_epsilon(reading, expected, 5e-5);
}

static void expect_watts(const char *name, double expected)
{
    g_autoptr(Sensor) sensor = sensor_open(name, NULL);
    expect_reading(sensor, expected);
}

static void expect_refusal(const char *name, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_assert_null(sensor_open(name, &error));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_pi5_samples(void)
{
    static const struct {
        const char *name;
        double watts;
    } samples[] = {
        {"load_jfikar", 10.7999}, {"idle_bakerkj", 1.9678}, {"powerstamp", 1.8985}, {"2023_truncated_geerling"}};
    put("dev", "vcio", "", NULL);
    firmware_command = "pmic_read_adc";
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++) {
        g_autofree char *text = NULL;
        if (!g_file_get_contents(intern_printf(SHARED_FOLDER "/meters/pmic_pi5_%s.txt", samples[i].name), &text, NULL,
                                 NULL)) {
            g_test_skip("the public samples are not beside this checkout");
            return;
        }
        firmware_answer = g_intern_string(text);
        if (samples[i].watts > 0)
            expect_watts("pi5", samples[i].watts);
        else
            expect_refusal("pi5", "no complete reading");
    }
}

static void test_pi5_pairs_by_name(void)
{
    g_autoptr(GString) text = g_string_new("EXT5V_V volt(24)=5.1V\n");
    for (int rail = 1; rail <= 12; rail++)
        g_string_append_printf(text, " R%d_A current(%d)=%d.0A\nR%d_V volt(%d)=%d.0V\n", rail, rail, rail, 13 - rail,
                               rail, 13 - rail);
    put("dev", "vcio_gencmd", "", NULL);
    firmware_command = "pmic_read_adc";
    firmware_answer = g_intern_string(text->str);
    expect_watts("auto", 650); /* the squares up to 12 */
    firmware_command = "an older Pi has none";
    expect_refusal("pi5", "no complete reading");
}

static void put_zone(const char *suffix, const char *name, const char *range, const char *count)
{
    put(intern_printf(RAPL "%s", suffix), "name", name, "max_energy_range_uj", range, "energy_uj", count, NULL);
}

static void test_rapl(void)
{
    static const char *const zones[][2] = {
        {":0", "package-0"}, {":0:0", "core"}, {":0:1", "uncore"}, {":1", "package-1"}, {"-mmio:0", "package-0"}};
    for (gsize i = 0; i < G_N_ELEMENTS(zones); i++)
        put_zone(zones[i][0], zones[i][1], "262143328850", "262142328850");
    put_zone(":0:2", "dram", "65712999613", "65712499613");
    g_autoptr(Sensor) sensor = sensor_open("rapl", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(zones); i++)
        put_zone(zones[i][0], zones[i][1], "262143328850", "2000000");
    put_zone(":0:2", "dram", "65712999613", "");
    g_assert_true(isnan(sensor->type->read(sensor)));
    put_zone(":0:2", "dram", "65712999613", "250000");
    expect_reading(sensor, 3 + 3 + 0.75);
    expect_reading(sensor, 0);

    put_zone(":2", "psys", "262143328850", "0");
    g_autoptr(Sensor) platform = sensor_open("auto", NULL);
    put_zone(":2", "psys", "262143328850", "7000000");
    put_zone(":0", "package-0", "262143328850", "6000000");
    expect_reading(platform, 7);
}

static void test_hwmon(void)
{
    put("sys/class/hwmon/hwmon0", "name", "amdgpu", "power1_input", "99000000", NULL);
    expect_refusal("hwmon", "no INA monitor");
    put("sys/class/hwmon/hwmon1", "name", "ina226", "power1_input", "2500000", NULL);
    expect_watts("hwmon", 2.5);
    put("sys/class/hwmon/hwmon1", "name", "ina3221", "in1_input", "5000", "curr1_input", "1000", "in2_input", "3300",
        "curr2_input", "200", "in3_input", "1800", "curr3_input", "100", NULL);
    expect_watts("hwmon", 5 + 0.66 + 0.18);
    put("sys/class/hwmon/hwmon1", "in3_enable", "0", NULL);
    expect_watts("hwmon", 5 + 0.66);
    put("sys/class/hwmon/hwmon1", "in1_label", "VDD_IN", NULL);
    expect_watts("hwmon", 5);
    put("sys/class/hwmon/hwmon2", "name", "ina219", "power1_input", "1", NULL);
    expect_refusal("hwmon", "one may feed the other");
}

static void test_battery(void)
{
    put("sys/class/power_supply/AC", "type", "Mains", NULL);
    put("sys/class/power_supply/mouse", "type", "Battery", "scope", "Device", "status", "Discharging", "power_now",
        "1000000", NULL);
    expect_refusal("battery", "no battery in");
    put("sys/class/power_supply/BAT0", "type", "Battery", "status", "Charging", "voltage_now", "12000000",
        "current_now", "-500000", NULL);
    expect_refusal("battery", "Unplug the charger");
    put("sys/class/power_supply/BAT0", "status", "Discharging", NULL);
    expect_watts("battery", 6);
    put("sys/class/power_supply/BAT1", "type", "Battery", "status", "Discharging", "power_now", "1500000", NULL);
    expect_watts("battery", 7.5);
    g_assert_null(sensor_open("auto", NULL));
}

static void expect_heat(Thermal *thermal, double celsius, gint throttled)
{
    Window window;
    thermal_read(thermal, &window);
    g_assert_cmpfloat(window.celsius, ==, celsius);
    g_assert_cmpint(window.throttled, ==, throttled);
}

static void test_heat_of_a_pi(void)
{
    put("dev", "vcio", "", NULL);
    put("sys/class/thermal/thermal_zone0", "type", "cpu-thermal", "temp", "39500", NULL);
    firmware_command = "get_throttled";
    firmware_answer = "throttled=0x10000"; /* before the run */
    g_autoptr(Thermal) thermal = thermal_open();
    expect_heat(thermal, 39.5, FALSE);
    firmware_answer = "throttled=0x50000"; /* between two readings */
    expect_heat(thermal, 39.5, TRUE);
    expect_heat(thermal, 39.5, FALSE);
    firmware_answer = "throttled=0x50004";
    expect_heat(thermal, 39.5, TRUE);
}

static void test_heat_of_a_pc(void)
{
    put("sys/class/hwmon/hwmon0", "name", "nvme", "temp1_input", "90000", NULL);
    put("sys/class/hwmon/hwmon1", "name", "k10temp", "temp1_input", "61250", NULL);
    g_autoptr(Thermal) silent = thermal_open();
    expect_heat(silent, 61.25, UNMEASURED);
    put("sys/devices/system/cpu/cpu0/thermal_throttle", "package_throttle_count", "7", NULL);
    g_autoptr(Thermal) thermal = thermal_open();
    expect_heat(thermal, 61.25, FALSE);
    put("sys/devices/system/cpu/cpu0/thermal_throttle", "package_throttle_count", "8", NULL);
    expect_heat(thermal, 61.25, TRUE);
}

int main(int count, char **words)
{
    g_test_init(&count, &words, NULL);
    g_test_add_func("/meter/pi5/samples", test_pi5_samples);
    g_test_add_func("/meter/pi5/pairs-by-name", test_pi5_pairs_by_name);
    g_test_add_func("/meter/rapl", test_rapl);
    g_test_add_func("/meter/hwmon", test_hwmon);
    g_test_add_func("/meter/battery", test_battery);
    g_test_add_func("/meter/heat/pi", test_heat_of_a_pi);
    g_test_add_func("/meter/heat/pc", test_heat_of_a_pc);
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    scratch = folder;
    int status = g_test_run();
    files_remove_tree(folder);
    return status;
}
