# Prints which library Algorithm::SVM loaded, then its predictions before and after saving.
use strict;
use warnings;
use Algorithm::SVM;
use Algorithm::SVM::DataSet;

sub rows {
    open my $file, '<', shift or die $!;
    return map {
        my ($label, @entries) = split;
        my $row = Algorithm::SVM::DataSet->new(Label => $label);
        $row->attribute(split /:/) for @entries;
        $row;
    } <$file>;
}

open my $maps, '<', '/proc/self/maps' or die $!;
my ($library) = map { m{(/.*libsvm\.so.*)} } <$maps>;
print "library $library\n";
my @training = rows 'train.txt';
my @test     = rows 'test.txt';
for my $kernel ('linear', 'radial') {
    my $trained = Algorithm::SVM->new(Type => 'C-SVC', Kernel => $kernel, Gamma => 0.5, C => 2);
    $trained->train(@training) or die 'training failed';
    $trained->save('perl.model') or die 'saving failed';
    for my $model ($trained, Algorithm::SVM->new(Model => 'perl.model')) {
        print join(' ', 'labels', map { $model->predict($_) } @test), "\n";
    }
}
