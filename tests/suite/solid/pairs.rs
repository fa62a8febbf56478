//! Neighbours, forces and reactions in space, against brute force and closed forms.

use std::f64::consts::PI;

use morphogen::{Simd, Simulation};

use crate::forces::{check_forces, check_twins};
use crate::harness::*;
use crate::neighbours::{check_contacts, check_crowds, check_sums};

#[test]
fn forces_equal_brute_force() {
    check_forces::<3>();
}

#[test]
fn particles_see_what_brute_force_sees() {
    check_sums::<3>();
}

#[test]
fn contacts_happen_exactly_where_brute_force_finds_a_pair() {
    check_contacts::<3>();
}

#[test]
fn crowds_see_what_brute_force_sees() {
    check_crowds::<3>(&[
        ("wrap", ([37.0, 29.0, 33.0], 4.5, 1, [36.5, 0.0, 32.0], 2.0)),
        ("wrap", ([90_000.0, 70_000.0, 80_000.0], 3.0, 9, [89_990.0, 300.0, 79_995.0], 18.0)),
        ("bounce", ([90.0, 0.5, 70.0], 4.5, 0, [89.9, 0.4, 69.9], 0.0)),
    ]);
}

#[test]
fn twins_part_in_opposite_directions_that_favour_no_side() {
    check_twins::<3>();
}

#[test]
fn a_pair_exactly_at_the_range_counts() {
    let text = "world { size: 5x6x7 }
        species p { count: 210; position: (index % 5, floor(index / 5) % 6, floor(index / 30)); var near = [0, 0]
          near = [count(over: p, range: 1), count(over: p, range: 2)] }";
    assert_eq!(run_large(text, 1).vectors("p", ["near[0]", "near[1]"]), [[6.0, 32.0]; 210]);
}

#[test]
fn every_back_end_and_vector_width_agrees_with_the_oracle() {
    let text = "world { size: 10x9x8 }
        species a[2] { count: 20; friction: 0.1; diffuse 0.02; var near = 0
          near = count(over: b, range: 3) + length(nearest(over: a, range: 4)) }
        species b { count: 15; wander 0.4; move 0.1 * noise(position, time / 5, scale: 4) * (1, 0, 1) }
        species c { position: in_disc(center, 3) }
        force on: a, from: all, range: 4.5, pull: 0.05 * tent(r / 4.5, [0.5, -0.3][kind])
        react a[0] + b -> c, range: 1, rate: 0.5
        react c -> a[0] + b, rate: 0.3
        react nothing -> b, rate: 1";
    let state = agreed(&compile(text), 3, &[engines(), narrower_cpus()].concat());
    assert_above(state.get("c"), 0.0);
}

#[test]
fn a_product_of_two_that_meet_across_a_corner_lies_between_them() {
    let text = "world { size: 10x20x30 }
        species a { count: 1; position: (9.5, 0.5, 29) }
        species b { count: 1; position: (0.25, 19, 0.5) }
        species c { }
        react a + b -> c, range: 3";
    assert_eq!(run(text, 1).along_axes("c", ""), [[9.875, 19.75, 29.75]]);
}

/// The formula is for a lone `b`, so those are rare. Were they well mixed, the rate would be 60% higher.
#[test]
fn the_bimolecular_rate_is_that_of_the_doi_model() {
    let text = "world { size: 100x100x100; dt: 0.05 }
        species a { count: 20_000; diffuse 0.5 }
        species b { count: 500; diffuse 0.5 }
        react a + b -> b, range: 1, rate: 1.5";
    let (range, rate, diffusion) = (1.0, 1.5_f64, 1.0_f64);
    let length = (diffusion / rate).sqrt();
    let doi = 4.0 * PI * diffusion * (range - length * (range / length).tanh());

    let mut simulation = Simulation::new(&compile(text), &cpu(1, Simd::Auto)).unwrap();
    let mut left_after = |steps| {
        simulation.advance(steps).unwrap();
        simulation.statistics().unwrap().get("a").unwrap()
    };
    // The rate starts higher, until a hollow has formed round each `b`.
    let (settled, last) = (left_after(400), left_after(3000));
    let measured = (settled / last).ln() / 150.0 / (500.0 / 1e6);
    println!("measured {measured}, Doi {doi}");
    assert_near(measured / doi, 1.0, 0.05);
}

#[test]
fn a_vast_empty_box_takes_no_more_memory_than_a_full_one() {
    let bytes = |side: u32, engine| {
        let text = format!(
            "world {{ size: {side}x{side}x{side} }}
            species p {{ count: 3000; position: in_disc(center, 20) }}
            force on: p, from: p, range: 2, pull: -0.01"
        );
        let mut simulation = Simulation::new(&compile(&text), engine).unwrap();
        simulation.advance(2).unwrap();
        simulation.peak_bytes() as f64
    };
    let engine = cpu(1, Simd::Auto);
    assert_above(1.3 * bytes(40, &engine), bytes(1_000_000, &engine));
}
