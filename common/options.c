#include "common/options.h"

#include "base/memory.h"
#include "common/words.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool set_choice(const oa_option *option, const char *value) {
    const char *choice = option->value_name;
    for (int index = 0; *choice != '\0'; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncasecmp(choice, value, length) == 0) {
            *option->choice = index;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

static bool set_whole(const oa_option *option, const char *value) {
    uint64_t whole;
    bool fits = oa_read_whole(value, &whole) && (double)whole >= option->min && (double)whole <= option->max;
    *option->whole = fits ? whole : *option->whole;
    return fits;
}

static bool set_number(const oa_option *option, const char *value) {
    double number = strtod(value, NULL);
    bool fits = oa_is_decimal(value) && number >= option->min && number <= option->max;
    *option->number = fits ? number : *option->number;
    return fits;
}

static bool set_flag(const oa_option *option, const char *value) {
    *option->flag = strcmp(value, "1") == 0;
    return *option->flag || strcmp(value, "0") == 0 || oa_read_flag(value, option->flag);
}

bool oa_option_set(const oa_option *option, const char *value, char *cause, size_t cause_size) {
    cause[0] = '\0';
    if (option->flag != NULL && !set_flag(option, value)) {
        oa_append(cause, cause_size, "must be true or false");
    } else if (option->whole != NULL && !set_whole(option, value)) {
        oa_append(cause, cause_size, "must be a whole number from %.0f to %ju", option->min,
                  option->max < 0x1p64 ? (uintmax_t)option->max : UINT64_MAX);
    } else if (option->number != NULL && !set_number(option, value)) {
        oa_append(cause, cause_size, "must be a number from %.15g to %.15g", option->min, option->max);
    } else if (option->choice != NULL && !set_choice(option, value)) {
        oa_append(cause, cause_size, "must be one of %s", option->value_name);
    } else if (option->list != NULL && option->list->count == OA_OPTION_REPEATS_MAX) {
        oa_append(cause, cause_size, "may be given at most %d times", OA_OPTION_REPEATS_MAX);
        return false;
    } else {
        if (option->list != NULL) {
            option->list->items[option->list->count++] = value;
        } else if (option->text != NULL) {
            *option->text = value;
        }
        return true;
    }
    oa_append(cause, cause_size, ", not `%s`", OA_EXCERPT(value));
    return false;
}

static int label_of(const oa_option *option, char *label, size_t size) {
    bool has_value = option->value_name != NULL;
    return snprintf(label, size, "--%s%s%s%s", option->name, has_value ? " " : "", has_value ? option->value_name : "",
                    option->list != NULL ? "..." : "");
}

static void print_help(const oa_usage *usage) {
    char label[80];
    int width = (int)strlen("--version");
    printf("Usage: %s", usage->program);
    if (usage->operand != NULL) {
        printf(" %s%s", usage->operand, usage->operand_repeats ? "..." : "");
    }
    for (const oa_option *option = usage->options; option->name != NULL; option++) {
        int length = label_of(option, label, sizeof label);
        width = OA__MAX(width, length);
        if (option->is_required) {
            printf(" %s", label);
        }
    }
    printf(" [OPTION]...\n\n%s\n\nOptions:\n", usage->summary);
    for (const oa_option *option = usage->options; option->name != NULL; option++) {
        label_of(option, label, sizeof label);
        printf("  %-*s  %s\n", width, label, option->help);
    }
    printf("  %-*s  Show this help.\n  %-*s  Show the version.\n", width, "--help", width, "--version");
    printf("\nExample:\n  %s\n", usage->example);
}

OA__PRINTF(2) static bool refuse(const oa_usage *usage, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", usage->program);
    vfprintf(stderr, format, arguments);
    fprintf(stderr, " (see `%s --help`)\n", usage->program);
    va_end(arguments);
    return false;
}

static const oa_option *find_option(const oa_usage *usage, const char *argument) {
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(argument, "="), argument);
    oa_suggestion suggestion = {.typed = typed};
    for (const oa_option *option = usage->options; option->name != NULL; option++) {
        if (strncmp(typed, "--", 2) == 0 && strcmp(typed + 2, option->name) == 0) {
            return option;
        }
        oa_suggestion_offer(&suggestion, option->name);
    }
    oa_suggestion_offer(&suggestion, "help");
    oa_suggestion_offer(&suggestion, "version");
    if (suggestion.best != NULL) {
        refuse(usage, "unknown option `%s`; did you mean `--%s`?", OA_EXCERPT(typed), suggestion.best);
    } else {
        refuse(usage, "unknown option `%s`", OA_EXCERPT(typed));
    }
    return NULL;
}

// Reads the option at argv[*at], and steps over its value.
static bool take_option(const oa_usage *usage, int argc, char **argv, int *at, bool *given) {
    const oa_option *option = find_option(usage, argv[*at]);
    if (option == NULL) {
        return false;
    }
    assert(option - usage->options < OA_OPTIONS_MAX);
    if (given[option - usage->options] && option->list == NULL) {
        return refuse(usage, "--%s is given twice", option->name);
    }
    given[option - usage->options] = true;
    const char *equals = strchr(argv[*at], '=');
    const char *value = equals != NULL ? equals + 1 : "true";
    if (equals == NULL && option->flag == NULL) {
        if (*at + 1 == argc || strncmp(argv[*at + 1], "--", 2) == 0) {
            return refuse(usage, "--%s needs a value: %s", option->name, option->value_name);
        }
        value = argv[++*at];
    }
    char cause[256];
    return oa_option_set(option, value, cause, sizeof cause) || refuse(usage, "--%s %s", option->name, cause);
}

static bool is_complete(const oa_usage *usage, char **operands, int count, const bool *given) {
    int most = usage->operand != NULL;
    if (count > most && !usage->operand_repeats) {
        return refuse(usage, "unexpected argument `%s`", OA_EXCERPT(operands[most]));
    }
    if (count < most) {
        return refuse(usage, "%s is missing", usage->operand);
    }
    for (size_t i = 0; usage->options[i].name != NULL; i++) {
        if (usage->options[i].is_required && !given[i]) {
            return refuse(usage, "--%s is required", usage->options[i].name);
        }
    }
    return true;
}

// Answers --help or --version, wherever it stands and whatever else is wrong.
static bool answer_question(const oa_usage *usage, int argc, char **argv) {
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++) {
        if (strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
            print_help(usage);
            return true;
        }
        if (strcmp(argv[at], "--version") == 0) {
            printf("%.*s %s\n", (int)strcspn(usage->program, " "), usage->program, oa_version());
            return true;
        }
    }
    return false;
}

bool oa_options_parse(const oa_usage *usage, int argc, char **argv, oa_exit_status *status) {
    *status = OA_EXIT_OK;
    if (answer_question(usage, argc, argv)) {
        return false;
    }
    bool *given = usage->given != NULL ? usage->given : (bool[OA_OPTIONS_MAX]){false};
    bool takes_options = true;
    bool is_good = true;
    int count = 0;
    for (int at = 1; is_good && at < argc; at++) {
        if (!takes_options || argv[at][0] != '-' || argv[at][1] == '\0') {
            argv[++count] = argv[at];
        } else if (strcmp(argv[at], "--") == 0) {
            takes_options = false;
        } else {
            is_good = take_option(usage, argc, argv, &at, given);
        }
    }
    argv[count + 1] = NULL;
    is_good = is_good && is_complete(usage, argv + 1, count, given);
    *status = is_good ? OA_EXIT_OK : OA_EXIT_USAGE;
    return is_good;
}

static bool is_given(const oa_usage *usage, const char *name) {
    for (size_t i = 0; name != NULL && usage->options[i].name != NULL; i++) {
        if (strcmp(usage->options[i].name, name) == 0) {
            return usage->given[i];
        }
    }
    return false;
}

bool oa_options_have_their_needs(const oa_usage *usage, char *cause, size_t cause_size) {
    for (size_t i = 0; usage->options[i].name != NULL; i++) {
        const char *const *needs = usage->options[i].needs;
        if (usage->given[i] && needs[0] != NULL && !is_given(usage, needs[0]) && !is_given(usage, needs[1])) {
            snprintf(cause, cause_size, "--%s does nothing without --%s%s%s", usage->options[i].name, needs[0],
                     needs[1] != NULL ? " or --" : "", needs[1] != NULL ? needs[1] : "");
            return false;
        }
    }
    return true;
}
