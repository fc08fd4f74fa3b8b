/* A table with an id, text and gaps: from a file and from memory. */
#include <smo.h>

#include "../common/check.h"

#define OK(call) CHECK((call) == SMO_OK)

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

int main(void) {
    smo_data *data = NULL, *read = NULL, *prepared = NULL;
    smo_model *model = NULL;
    write_file("train.csv", "id,size,colour,zone,y\n1,1,red,7,a\n2,3,Red,9,a\n3,-,blue,7,b\n"
                            "4,8,blue,9,b\n5,100,green,7,-\n");
    CHECK(smo_data_read(NULL, "train.csv", NULL, &data) == SMO_BAD_DATA);
    CHECK(strstr(smo_last_error(), "column 2 (size)") && strstr(smo_last_error(), "column 3 (colour)"));
    CHECK(strstr(smo_last_error(), "letter_case") && !strstr(smo_last_error(), "--"));

    const char *gaps[] = {"-"}, *categorical[] = {"zone"};
    smo_read_options options = {.gaps = gaps, .gap_count = 1, .letter_case = SMO_CASE_SAME,
                                .categorical = categorical, .categorical_count = 1};
    options.missing = SMO_MISSING_REFUSE;
    CHECK(smo_data_read(NULL, "train.csv", &options, &data) == SMO_BAD_DATA);
    options.missing = 9;
    CHECK(smo_data_read(NULL, "train.csv", &options, &data) == SMO_BAD_ARGUMENT);
    options.missing = SMO_DETECT;
    OK(smo_data_read(NULL, "train.csv", &options, &data));
    CHECK(smo_data_rows(data).count == 4 && strstr(smo_data_notes(data), "as an id: id\n"));
    OK(smo_train(data, NULL, NULL, &model));
    CHECK(smo_model_columns(model) == 3 && !strcmp(smo_model_column_name(model, 1), "colour"));
    CHECK(smo_model_column_name(model, 3) == NULL);
    CHECK(smo_model_save(model, "model", SMO_FORMAT_LIBSVM) == SMO_BAD_MODEL);

    /* size, its flag, blue, red, 7, 9 */
    const double expected[] = {3, 1, 0, 1, 0, 1, /**/ 2, 0, 0, 0, 0, 0};
    double records[] = {NAN, 0, 9, /**/ 2, 0, 8}, code = 0, targets[2], predictions[2];
    OK(smo_model_code(model, 1, "RED", &records[1]));
    OK(smo_model_code(model, 1, "green", &records[4]));
    CHECK(smo_model_code(model, 0, "red", &code) == SMO_BAD_ARGUMENT && code == 0);
    OK(smo_data_prepare(model, records, 2, &prepared));
    write_file("new.csv", "y,zone,colour,size\n,9.0,RED,-\nb,8,green,2\n");
    OK(smo_data_read_for(model, "new.csv", NULL, &read));
    for (int i = 0; i < 2; i++) {
        smo_rows rows = smo_data_rows(i ? read : prepared);
        CHECK(rows.count == 2 && rows.features == 6 && !memcmp(rows.values, expected, sizeof expected));
        OK(smo_predict(model, rows, NULL, predictions));
    }
    OK(smo_data_targets(read, targets));
    CHECK(isnan(targets[0]) && targets[1] == 0);
    CHECK(smo_data_label(read, 0) == NULL && !strcmp(smo_data_label(read, 1), "b"));
    CHECK(smo_predict_row(model, records + 3, 1, predictions) == SMO_BAD_DATA);
    CHECK(strstr(smo_last_error(), "preparation"));

    CHECK(smo_model_columns(NULL) == 0 && !smo_model_column_name(NULL, 0) && !*smo_data_notes(NULL));
    CHECK(smo_data_prepare(model, NULL, 2, &data) == SMO_BAD_ARGUMENT);
    smo_data_free(data);
    smo_data_free(read);
    smo_data_free(prepared);
    smo_model_free(model);
    return 0;
}
