# Write chapters of text, then build a concordance and a table of word pairs from them.
# Usage: perl concordance.pl SIZE
use strict;
use warnings;

my $size = shift // die "usage: concordance.pl SIZE\n";
my @syllables = qw(an ber col dra en fo gal hi is jor ka lum mer no op qua ri sto tu vel);
my $state = 1;

sub below {
    $state = $state * 48271 % 2147483647;
    return $state % $_[0];
}

my @words = map { join '', map { $syllables[ below(20) ] } 0 .. below(4) } 1 .. 2000;
my ( %places, @recent );
my $digest = 0;

for my $chapter ( 1 .. $size ) {
    my $text = '';
    $text .= ucfirst( join ' ', map { $words[ below( 1 + below(2000) ) ] } 0 .. 3 + below(12) ) . ".\n"
      for 1 .. 250;

    my %follows;
    my $number = 0;
    for my $line ( split /\n/, $text ) {
        my @line = map { lc } $line =~ /(\w+)/g;
        $number++;
        push @{ $places{ $line[0] } }, { chapter => $chapter, line => $number, text => $line };
        push @{ $follows{ $line[ $_ - 1 ] }{ $line[$_] } }, "$chapter:$number" for 1 .. $#line;
    }
    my $summary = join "\n", map { "$_: " . join ',', sort keys %{ $follows{$_} } } sort keys %follows;
    $digest = ( $digest * 31 + unpack '%32C*', $summary ) % 1000003;

    push @recent, \%follows;
    shift @recent if @recent > $size / 4;
}
for my $word ( sort keys %places ) {
    $digest = ( $digest * 31 + $_->{line} + length $_->{text} ) % 1000003 for @{ $places{$word} };
}
printf "%d chapters, %d head words, digest %d\n", $size, scalar keys %places, $digest;
