#include "datasets/output.h"

#include "core/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

wlk_status wlk_output_open(wlk_output *output, const char *path, wlk_error *error) {
    struct stat target;
    bool standard = strcmp(path, "-") == 0;
    bool direct = standard || (stat(path, &target) == 0 && !S_ISREG(target.st_mode));
    *output = (wlk_output){
        .path = strdup(standard ? "standard output" : path),
        .partial = direct ? NULL : wlk_format("%s.%ld.partial", path, (long)getpid()),
    };
    if (!output->path || (!direct && !output->partial)) {
        return wlk_output_close(output, WLK_FAIL_MEMORY(error), error);
    }
    output->stream = standard ? stdout : fopen(direct ? path : output->partial, "w");
    if (!output->stream) {
        wlk_error_set(error, "%s: cannot write: %s", path, strerror(errno));
        return wlk_output_close(output, WLK_IO_ERROR, error);
    }
    return WLK_OK;
}

wlk_status wlk_output_close(wlk_output *output, wlk_status status, wlk_error *error) {
    if (output->stream) {
        bool written = fflush(output->stream) == 0 && !ferror(output->stream);
        written &= output->stream == stdout || fclose(output->stream) == 0;
        if (status == WLK_OK &&
            (!written || (output->partial && rename(output->partial, output->path) != 0))) {
            status = WLK_FAIL(error, WLK_IO_ERROR, "%s: cannot write: %s", output->path,
                              strerror(errno));
        }
        if (status != WLK_OK && output->partial) {
            remove(output->partial);
        }
    }
    free(output->path);
    free(output->partial);
    *output = (wlk_output){0};
    return status;
}

wlk_status wlk_make_folder(const char *path, wlk_error *error) {
    char *prefix = wlk_format("%s/", path);
    if (!prefix) {
        return WLK_FAIL_MEMORY(error);
    }
    int cause = ENOTDIR;
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST) {
            cause = errno;
        }
        *slash = '/';
    }
    free(prefix);
    struct stat folder;
    if (stat(path, &folder) != 0 || !S_ISDIR(folder.st_mode)) {
        return WLK_FAIL(error, WLK_IO_ERROR, "%s: cannot create the folder: %s", path,
                        strerror(cause));
    }
    return WLK_OK;
}

wlk_status wlk_refuse_overwrite(const char *input, const char *output, wlk_error *error) {
    struct stat read;
    struct stat written;
    if (stat(input, &read) == 0 && stat(output, &written) == 0 && read.st_dev == written.st_dev &&
        read.st_ino == written.st_ino) {
        return WLK_FAIL(error, WLK_BAD_USAGE, "%s: writing it would replace the input %s", output,
                        input);
    }
    return WLK_OK;
}
